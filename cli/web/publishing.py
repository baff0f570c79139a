"""The endpoints of the Publish page, and their messages."""

from cli.web.endpoints import Endpoints


class Publishing(Endpoints):
    pass
