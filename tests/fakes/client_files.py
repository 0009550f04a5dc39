"""Two clients' files, and a model that tries every file and table tool on one client's."""

from .service import call, say, together

FILES_OF_A = {"a.txt": "The fee for Quince is due in May.", "a.csv": "Client,Fee\nQuince,7741\n"}
FILES_OF_B = {"b.txt": "The fee for Damson is due in June.", "b.csv": "Client,Fee\nDamson,5082\n"}


def save_all(folder, files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return [folder / name for name in files]


def try_every_reader(gemini, stem):
    """Script a run that looks for the files STEM.txt and STEM.csv in every way."""
    calls = together(
        call("search_files", pattern="*", contains="fee"),
        call("search_documents", query="fee"),
        call("search_documents", query="fee", path=f"{stem}.*"),
        call("read_file", path=f"{stem}.txt"),
        call("compare_files", old_path=f"{stem}.txt", new_path=f"{stem}.csv"),
        call("describe_table", path=f"{stem}.csv"),
        call("query_tables", sql=f"SELECT * FROM '{stem}.csv'"),
        call("query_tables", sql=f"SELECT * FROM {stem}"),
    )
    gemini.script(calls, say("Done."))


def readers_that_found(gemini, word):
    """For each call of the last `try_every_reader`, whether its result has the word."""
    return [word in result for result in gemini.results()[-8:]]
