class ReweaveError(Exception):
    """A refusal. `code` is one of the API's, and `UNAVAILABLE` also stands for a server that cannot be reached."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
