"""Repairs to library modules that assume CPython.

Each module here is named after a library file, with underscores for slashes.
Its correct() is given that file's namespace when the file has run.
"""
