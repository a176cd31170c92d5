from collections import Counter

import pytest

from stackcorpus.views.courtesies import trimmed
from stackcorpus.views.links import body_reason
from stackcorpus.views.replies import ReplyJudge
from stackcorpus.views.rules import RULES
from support.views import PASSAGE, SITE, answer, comment, thread

LINK = "[this page](https://example.com/a_(b))"
IMAGE = "![screenshot](https://i.sstatic.net/a.png)"
TEXT = f"{PASSAGE}."


def reason(body, rules=RULES, site=SITE, **fields):
    judged = answer(3, body=body, day="2020-02-02", **fields)
    remark = comment(9) | {"attribution": {"name": "Will Sample", "url": None}}
    found = thread(1, [answer(2), judged], "Why is the shell slow to start?", comments=[remark], site=site)
    return ReplyJudge(found, rules).reason(judged)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"See {LINK}.", "link-only"),
        ("Try <https://example.com/a> or https://example.com/b", "link-only"),
        (f"[{PASSAGE}](https://example.com/paper)", "link-only"),
        ("See [`man ls`](https://example.com/ls)", "link-only"),
        ("こちら https://example.com/", "link-only"),
        (f"{TEXT} {TEXT} {IMAGE}", "rests-on-image"),
        (f"{TEXT} [Here](https://i.sstatic.net/a.png) it is.", "rests-on-image"),
        (f"{TEXT}\n\nEDIT: It does not.", "edit-note"),
        (f"{TEXT}\n\n**Update 2017-01-31:** Fixed.", "edit-note"),
        (f"{TEXT}\n\n## Edit 2\n\nNo.", "edit-note"),
        (f"~~{TEXT}~~ It does not.", "edit-note"),
        ("Use o `ls`.\n\nAtualização: não funciona.", "edit-note"),
        (f"As the accepted answer says: {TEXT}", "leans-on-thread"),
        (f"To add to Kim's answer: {TEXT}", "leans-on-thread"),
        (f"{TEXT} You said so in the comments.", "leans-on-thread"),
        ("@sample ist zu langsam.", "leans-on-thread"),
        (f"Do it as Will does. {TEXT}", "leans-on-thread"),
        (f"[Hier](https://{SITE}/a/2) steht es. {TEXT}", "leans-on-thread"),
        (f"As Kim suggested: {TEXT}", "leans-on-thread"),
        (f"{TEXT} The image below shows it.", "rests-on-image"),
        (f"{TEXT} The steps are [here](https://example.com/).", "link-only"),
        ("You can also use `ls`.", "leans-on-thread"),
        (f"> My printer needs more paper\n\n{TEXT}", "leans-on-thread"),
        (f"Thanks to Kim for this. {TEXT}", "forum-talk"),
        (f"{TEXT} If anyone knows more, say so.", "forum-talk"),
        (f"{TEXT} Please correct me if not.", "forum-talk"),
        (f"{TEXT} Maybe a developer can chime in.", "forum-talk"),
        (f"I found the solution myself. {TEXT}", "forum-talk"),
        (f"{TEXT} Please edit your question to show it.", "forum-talk"),
        (f"{TEXT} The commenters above agree.", "leans-on-thread"),
        ("Which shell do you use?", "asks-back"),
        (f"{TEXT}\n\n**Edit.**\n\nIt does not.", "edit-note"),
        (f"{TEXT}\n\nEdit to better explain it: no.", "edit-note"),
        (f"{TEXT * 5} Kim is correct. {TEXT * 5}", "leans-on-thread"),
        (f"As answered above: {TEXT}", "leans-on-thread"),
        (f"{TEXT} The OP wants that.", "leans-on-thread"),
        (f"A couple of others: {TEXT}", "leans-on-thread"),
        (f"{TEXT}\n\nEdit, on the cache:\n\nIt does not.", "edit-note"),
        (f"{TEXT}\n\n**Added later:** It does not.", "edit-note"),
        (f"{TEXT} Another answer has the rest.", "leans-on-thread"),
        (f"{TEXT} Other replies have the rest.", "leans-on-thread"),
        (f"{TEXT} It is slow, as kim42 said.", "leans-on-thread"),
        (f"{TEXT} The trick was found by will.", "leans-on-thread"),
        (f"Will has a point. {TEXT}", "leans-on-thread"),
        (f"To expand on that: {TEXT}", "leans-on-thread"),
        (f"{TEXT} I have upvoted your question.", "forum-talk"),
        (f"What do others think? {TEXT}", "forum-talk"),
        ("For `zsh` it differs: https://example.com/", "link-only"),
        ("Turn it on with [the wizard](https://example.com/).", "link-only"),
        (f"{TEXT} {TEXT} It is in [this answer](https://example.com/a/7).", "link-only"),
        (f"{TEXT} Upvote this answer to say yes.", "forum-talk"),
    ],
)
def test_what_does_not_stand_alone(body, expected):
    assert reason(body) == expected
    assert reason(body, set(RULES) - {expected}) != expected


@pytest.mark.parametrize(
    "body",
    [
        "Yes.",
        f"{TEXT} They share [one folder](https://example.com/).",
        f"{TEXT * 5} It is in [this answer](https://example.com/a/7).",
        'Leave out "thanks", as you did in your original post.',
        f"{TEXT} Why would it be otherwise?",
        f"{PASSAGE}, says [the manual](https://example.com/).",
        f"See {LINK}.\n\n```\nls -l\n```",
        f"By {LINK},\n\n$$x^2 = 2$$",
        "Call `sorted` on it, as in [Python](https://example.com/).",
        f"As you already said, it is slow. {TEXT}",
        f"Write `{IMAGE}`.",
        "```\n# EDIT: thanks, see the other answer\n@decorator\n```",
        "Edit the file, and update your shell. Thanks to the cache, the answer is that it's fast.",
        "Install @scope/package and write to person1@example.com. Will it work? It will.",
        "> Why is the shell slow\n\nIt reads a long file.",
        "Comment faire ? On édite le fichier, et les réponses sont mises en cache.",
        "As respostas do servidor ficam no cache.",
        "Het staat op de eerste regel.",
        "Ответ сервера хранится в кэше.",
        "設定ファイルを編集して、シェルを再起動してください。" * 2
        + "詳しくは https://example.com/ にあります。",
    ],
)
def test_what_stands_alone_in_any_language(body):
    assert reason(body) is None


@pytest.mark.parametrize(
    "body",
    [
        "Done, and live now.",
        f"{TEXT} {TEXT} I have merged the tags.",
        f"{TEXT} The question has now been reopened.",
        f"{TEXT} We will report back.",
        f"I saw it, I read it, I think I like it, and I'm glad. {TEXT}",
    ],
)
def test_a_status_report_on_a_meta_site(body):
    assert (reason(body, site=f"meta.{SITE}"), reason(body)) == ("status-report", None)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("The blue button gets its border back with the next build of the site.", "status-report"),
        ("Le bouton bleu retrouvera sa bordure avec la prochaine version du site.", "status-report"),
        ("The blue button has a border again, and `border: none` turns it off.", None),
        (TEXT, None),
    ],
)
def test_a_completed_request_needs_more_than_a_line(body, expected):
    def judged(site, tag):
        only = answer(2, body=body)
        return ReplyJudge(thread(1, [only], site=site, tags=[tag]), RULES).reason(only)

    assert judged(f"meta.{SITE}", "status-completed") == expected
    assert judged(f"meta.{SITE}", "status-bydesign") is None
    assert judged(SITE, "status-completed") is None


def test_a_small_i_is_not_the_author():
    body = "Leggi i tag, i titoli, i commenti, i voti e i profili prima di chiudere."
    assert reason(body, site=f"meta.{SITE}") is None


@pytest.mark.parametrize("words", ["That edit was fine.", "It is what Kim Doe suggests."])
def test_an_allusion_on_a_meta_site(words):
    body = f"{TEXT} {words}"
    assert (reason(body, site=f"meta.{SITE}"), reason(body)) == ("leans-on-thread", None)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"It is slow. Read {LINK}, which says how {PASSAGE}.", "link-only"),
        (f"It is slow. {PASSAGE}:\n\n- [A manual](https://example.com/)", "link-only"),
        (f"{TEXT} See [the manual](https://example.com/).", "link-only"),
        (f"See [the manual](https://example.com/). {TEXT} {TEXT}", None),
        (f"See the tag [bash](https://{SITE}/questions/tagged/bash).", None),
    ],
)
def test_a_sentence_that_points_away_does_not_count(body, expected):
    assert reason(body) == expected


@pytest.mark.parametrize("words", ["Accept your own answer.", "Ask the OP in a comment."])
def test_answers_and_comments_are_the_subject_of_a_meta_site(words):
    body = f"{TEXT} {words}"
    assert (reason(body, site=f"meta.{SITE}"), reason(body)) == (None, "leans-on-thread")


@pytest.mark.parametrize(("text", "expected"), [(TEXT, "status-report"), (f"{TEXT} {TEXT}", None)])
def test_the_first_answer_may_tell_of_a_deed_beside_an_explanation(text, expected):
    first = answer(2, body=f"{text} I have merged the tags.")
    assert ReplyJudge(thread(1, [first], site=f"meta.{SITE}"), RULES).reason(first) == expected


def test_the_askers_own_answer():
    assert reason(TEXT, user=1) == "by-asker"
    nobody = {"attribution": {"name": None, "url": None}}
    assert ReplyJudge(thread() | nobody, RULES).reason(answer(2) | nobody) is None


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"Like this:\n\n{IMAGE}", "rests-on-image"),
        ('<img src="https://i.sstatic.net/a.png" width="20">', "rests-on-image"),
        (f"{PASSAGE} {PASSAGE} {IMAGE} {IMAGE}", "rests-on-image"),
        (f"{PASSAGE} {PASSAGE} {IMAGE}", "rests-on-image"),
        (f"{PASSAGE} {PASSAGE} {PASSAGE} {IMAGE}", None),
        (f"```\nplot(x)\n```\n\n{IMAGE}", None),
    ],
)
def test_a_question_may_have_an_image_beside_enough_words(body, expected):
    assert body_reason(body, SITE) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Hi Kim,\n\n", ""),
        ("Welcome to the site! Great question. ", ""),
        ("", " Hope this helps :)"),
        ("Thanks for the report! ", "\n\nThank you for raising it here."),
        ("", "\n\nI hope that answers your question. Good luck!"),
        ("", "\n\nP.S. Sorry for the late reply."),
        ("Hello! ", "\n\nCheers,\n\nKim"),
    ],
)
def test_courtesies_are_trimmed(before, after):
    trims = Counter()
    assert trimmed(before + TEXT + after, SITE, RULES, trims) == TEXT
    assert (bool(trims["greeting"]), bool(trims["sign-off"])) == (bool(before), bool(after))
    assert trimmed(before + TEXT + after, SITE, (), trims) == before + TEXT + after


@pytest.mark.parametrize(
    "body",
    [
        "Hello! Or simply hi.",
        f"Hello World is the first program. {TEXT}",
        f"Hi, # is a comment. {TEXT}",
        f"{TEXT} End your letter like this:\n\nBest regards",
        f"{TEXT}\n\n> Yes. Thank you.",
        f"{TEXT}\n\n```\necho done.\nGood luck\n```",
        f"{TEXT} I hope that the station is open.",
        f"Hier ist es. {TEXT} Viel Glück beim Lesen der Datei.",
    ],
)
def test_words_that_are_part_of_the_answer_stay(body):
    assert trimmed(body, SITE, RULES, Counter()) == body
