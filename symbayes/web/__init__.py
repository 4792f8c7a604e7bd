"""The homework site. Marking and rendering are the library's; this adds access, attempts and storage."""

from symbayes.web.server import serve

__all__ = ["serve"]
