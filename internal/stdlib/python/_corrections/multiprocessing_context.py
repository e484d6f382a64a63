"""There is no fork, so processes start by spawn alone."""


def correct(namespace: dict) -> None:
    contexts = namespace["_concrete_contexts"]
    del contexts["fork"], contexts["forkserver"]
    namespace["_default_context"] = namespace["DefaultContext"](contexts["spawn"])
