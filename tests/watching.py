"""Picking out calls to AWS, for a test to fail or to count."""


def writes_to(shelf, text=""):
    """Matches a write of an item on this shelf that holds this text, guarded or not."""

    def matches(call):
        puts = (call.params, *(step.get("Put", {}) for step in call.params.get("TransactItems", ())))
        items = (put["Item"] for put in puts if "Item" in put)
        return any(item["pk"]["S"].startswith(f"{shelf}#") and text in str(item) for item in items)

    return matches
