import json

from stackcorpus.cli import main
from support.threads import partial_row, row, store_as_current, thread


def test_validate_reports_without_writing_a_release(lake, tmp_path, capsys):
    (tmp_path / "lake" / "raw_pages").mkdir(parents=True)
    store_as_current(lake, [row(thread(1)), partial_row(2)])
    main(["validate", "--lake", lake.location])
    printed = capsys.readouterr().out
    assert "1 thread may ship." in printed
    assert "Held back: 1 thread (1 missing-answers)." in printed
    assert f"{lake.location}/quality/index.html" in printed
    report = json.loads((tmp_path / "lake" / "quality" / "report.json").read_text())
    assert report["passed"]
    assert report["license_audit"]["disagreeing_posts"] == 0
