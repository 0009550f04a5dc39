"""Recognising the text of scanned pages and photos (OCR), with RapidOCR from the `ocr` extra.

In the application's process:

- `scheduling.py` decides which pages a call recognises, and sends them to a worker one at a time.

In a worker that recognises. Only these import the extra's libraries:

- `jobs.py` recognises one page of a file, and caches it. `recognition.py` runs the passes below.
- `engine.py` calls RapidOCR's two models, which find lines of text and read them.
- `straightening.py` turns the picture until its rows are level.
- `ink.py` measures the printed marks themselves: rules, baselines, and text that the models missed.
- `tick_boxes.py` finds tick boxes. `strokes.py` and `strikes.py` find the lines that strike text out.
- `words.py` reads a line and divides it into words. `raised.py` finds the raised characters among them.
- `doubts.py` finds the figures that may be misread.

In a worker that reads documents:

- `page.py` holds a recognised page, and `stored_pages.py` caches it.
- `layout.py` passes its words to the PDF reader's layout. `pictures.py` draws a page of a file.
- `text_layers.py` tells whether a PDF's own text was recognised by another program.
"""
