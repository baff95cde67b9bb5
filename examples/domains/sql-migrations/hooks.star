def _drops(text):
    # type: (str | None) -> int
    words = " ".join((text or "").upper().split())
    return words.count("DROP TABLE") + words.count("DROP COLUMN")

def barrier(path, before, after):
    # type: (str, str | None, str | None) -> str | None
    if path.startswith("migrations/") and after == None:
        return "a migration that has been written may have been applied, so it stays"
    if _drops(after) > _drops(before):
        return "it drops a table or a column, which loses data"
    return None
