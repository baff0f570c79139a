"""The facade: every verb of the `engine` command, for Python."""

from engine.api.arguments import with_checked_options
from engine.api.evaluate import Evaluate
from engine.api.manage import Manage
from engine.api.publish import Publish
from engine.api.train import Train


@with_checked_options
class Index(Manage, Publish, Evaluate, Train):
    """An index in a folder, or at a Qdrant server's URL. Nothing is opened until it is needed.

    It can be shared between threads, and sees other processes' writes as they are published.
    A `long_lived` one keeps embedded Qdrant in another process, so that no thread waits for it.

    The verbs' examples follow `engine demo`, `engine samples` and `index = Index("pictolex-demo")`.
    """
