"""Reads the fields that the forms of tasks and of facts share."""


def words_of(text: str) -> list[str]:
    """Tags, as a person separates them with commas."""
    return [word for part in text.split(",") if (word := part.strip())]
