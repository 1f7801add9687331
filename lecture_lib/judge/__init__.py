"""The judge: calls an answer on a suite of inputs, scores it, and explains what is wrong.

The notebook's `check`, nbgrader's hidden tests and `course grade` all use this one judge.
It holds no solutions. What is right comes to it as data, in a `Suite`.
"""
