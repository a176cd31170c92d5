from stackcorpus.archives.pages import files
from stackcorpus.archives.pages.plain import plain_question
from stackcorpus.pages import identify
from stackcorpus.pages.document import Document
from support.archives import served
from support.synthetic import synthetic_site


def test_an_ordinary_page_is_named_without_parsing_its_posts():
    page = served(synthetic_site(1, long_every=0), "/questions/1")
    page = page.replace(b"</body>", b'<div id="sidebar"></div></body>')
    document = Document(page)
    assert plain_question(document, None) == identify(page)
    assert "tree" not in vars(document)


def test_every_real_page_is_stored_as_it_would_be_after_parsing(real_data, monkeypatch):
    pages = [files.read_page_file(str(path)) for path in real_data.glob("pages/*/*")]
    quick = list(map(files.capture_of, pages))
    assert sum(bool(plain_question(Document(page.served), None)) for page in pages) > len(pages) / 4
    monkeypatch.setattr(files, "plain_question", lambda *_: None)
    assert quick == list(map(files.capture_of, pages))
