from stackcorpus.cli import run as run
from stackcorpus.errors import StackcorpusError as StackcorpusError
from stackcorpus.markdown import to_markdown as to_markdown
from stackcorpus.pages import parse_page as parse_page
from stackcorpus.release.reader import read_records as read_records
from stackcorpus.review.corpus import Corpus as Corpus
from stackcorpus.review.notebook import Notebook as Notebook

__version__: str
