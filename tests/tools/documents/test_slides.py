"""Reading PowerPoint files."""

from pptx import Presentation


def test_slides_come_with_their_notes(tmp_path, lines):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Plan", "Say it slowly"
    deck.save(tmp_path / "a.pptx")
    assert lines("a.pptx") == ["[Slide 1]", "Plan", "[Speaker's notes: Say it slowly]"]
