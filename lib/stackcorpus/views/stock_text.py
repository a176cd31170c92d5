"""Tells a benchmark's own words from the runs that thousands of unrelated texts share."""

from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase

from stackcorpus.views.words import words_of

_STOCK_TEXTS = (
    *(" ".join(map(str, range(0, 101 * step, step))) for step in (1, 2, 5, 10, 100)),
    " ".join(map(str, range(1, 101, 2))),
    " ".join(str(2**power) for power in range(33)),
    " ".join(str(number**2) for number in range(33)),
    " ".join(str(n) for n in range(2, 200) if all(n % divisor for divisor in range(2, n))),
    "0 1 1 2 3 5 8 13 21 34 55 89 144 233 377 610 987",
    "00 01 02 03 04 05 06 07 08 09 10",
    "9 " + " ".join(ascii_lowercase),
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety",
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "sunday monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun",
    "the quick brown fox jumps over the lazy dog",
    "lorem ipsum dolor sit amet consectetur adipiscing elit sed do eiusmod tempor incididunt ut labore et "
    "dolore magna aliqua ut enim ad minim veniam quis nostrud exercitation ullamco laboris nisi ut aliquip",
    "import java.util.*; import java.io.*; import java.lang.*; import java.util.Scanner; public class Main "
    "public static void main(String[] args) Scanner sc = new Scanner(System.in) System.out.println",
    "#include <stdio.h> #include <stdlib.h> #include <string.h> #include <math.h> #include <iostream> "
    "#include <vector> #include <string> #include <algorithm> using namespace std; int main(int argc, char"
    " argv",
    "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for i in range(n): for j in range(len(",
    "import numpy as np import pandas as pd import matplotlib.pyplot as plt from typing import List",
)
_STOCK_PAIRS = frozenset(pair for text in _STOCK_TEXTS for pair in pairwise(words_of(text)))


def telling_words(words: Sequence[str]) -> int:
    """How many different words there are, without those that only carry on a stock text."""
    return len({word for before, word in pairwise(["", *words]) if (before, word) not in _STOCK_PAIRS})
