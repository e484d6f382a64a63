"""Tokenise, parse and evaluate a small language, with a class for each kind of node."""

import random


class Node:
    def evaluate(self, names: dict[str, int]) -> int:
        raise NotImplementedError


class Number(Node):
    def __init__(self, value: int) -> None:
        self.value = value

    def evaluate(self, names: dict[str, int]) -> int:
        return self.value


class Name(Node):
    def __init__(self, name: str) -> None:
        self.name = name

    def evaluate(self, names: dict[str, int]) -> int:
        return names[self.name]


class Operation(Node):
    def __init__(self, symbol: str, left: Node, right: Node) -> None:
        self.symbol, self.left, self.right = symbol, left, right

    def evaluate(self, names: dict[str, int]) -> int:
        left, right = self.left.evaluate(names), self.right.evaluate(names)
        if self.symbol == "+":
            return left + right
        return left - right if self.symbol == "-" else left * right % 10007


def tokenise(text: str) -> list[str]:
    tokens, at = [], 0
    while at < len(text):
        end = at + 1
        while text[at].isalnum() and end < len(text) and text[end].isalnum():
            end += 1
        if not text[at].isspace():
            tokens.append(text[at:end])
        at = end
    return tokens


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens = ["", *reversed(tokenise(text))]

    def expression(self, symbols: tuple[str, ...] = ("+", "-")) -> Node:
        node = self.operand(symbols)
        while self.tokens[-1] in symbols:
            node = Operation(self.tokens.pop(), node, self.operand(symbols))
        return node

    def operand(self, symbols: tuple[str, ...]) -> Node:
        if "+" in symbols:
            return self.expression(("*",))
        token = self.tokens.pop()
        if token != "(":
            return Number(int(token)) if token.isdigit() else Name(token)
        node = self.expression()
        self.tokens.pop()
        return node


def formula(dice: random.Random, depth: int) -> str:
    if depth == 0:
        return dice.choice(["width", "height", str(dice.randrange(100))])
    return f"({formula(dice, depth - 1)} {dice.choice('+-*')} {formula(dice, dice.randrange(depth))})"


def main() -> None:
    dice = random.Random(4)
    trees = [Parser(formula(dice, 9)).expression() for _ in range(1500)]
    print(sum(tree.evaluate({"width": n, "height": 2 * n}) for n in range(40) for tree in trees))


main()
