"""The facade: every verb of the `engine` command, for Python."""

from engine.facade.evaluating import Evaluating
from engine.facade.keeping import Keeping
from engine.facade.publishing import Publishing
from engine.facade.training import Training


class Index(Keeping, Publishing, Evaluating, Training):
    """An index in a folder, or at a Qdrant server's URL. Nothing is opened until it is needed.

    It can be shared between threads, and sees other processes' writes as they are published.
    A `long_lived` one keeps embedded Qdrant in another process, so that no thread waits for it.
    """
