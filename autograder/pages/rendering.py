"""A notebook's text, code and outputs as HTML that needs no script and no network."""

import base64
import html
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import nh3
from latex2mathml.converter import convert_to_element
from latex2mathml.symbols_parser import convert_symbol
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert.filters import strip_ansi
from nbformat import NotebookNode, from_dict
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from autograder.cells import Cell, joined
from autograder.grading.sanitize import AS_WRITTEN
from autograder.pages.pictures import LinkedPictures
from lecture_lib.messages import inline_html

LONGEST_TEXT = 20_000
LONGEST_FORMULA = 2_000
BREAK_AFTER = ("=", "≈", "≤", "≥", "+")
PICTURES = ("image/png", "image/jpeg", "image/gif")
PASTED = re.compile(r"!\[[^\]\n]{0,200}\]\(attachment:[^)\n]{0,500}\)")
MATH_TAGS = (
    "math mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup "
    "mtable mtd mtext mtr munder munderover"
)
MATH_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form linethickness lspace mathvariant maxsize "
    "minsize movablelimits rspace scriptlevel stretchy width"
)
_MATH_ATTRIBUTES = {tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()}
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(cssclass="code")
# A class shares nearly all of its cells, so each is rendered once.
_shared = lru_cache(maxsize=2048)


@_shared
def markdown(text: str, authored: bool = False) -> Markup:
    """HTML in the text stays text, unless it is `authored` by the instructor."""
    return _cleaned(text, authored, None)


def _cleaned(text: str, authored: bool, pictures: LinkedPictures | None) -> Markup:
    def allowed(tag: str, attribute: str, value: str) -> str | None:
        embedded = value.lower().startswith("data:")
        if attribute not in ("src", "href") or embedded == (tag == "img"):
            return value
        return pictures.embed(value) if pictures and tag == "img" else None

    return Markup(
        nh3.clean(
            _parser(authored).render(text if authored else _shortened(text)),
            tags=nh3.ALLOWED_TAGS | _MATH_ATTRIBUTES.keys(),
            attributes=nh3.ALLOWED_ATTRIBUTES
            | _MATH_ATTRIBUTES
            | dict.fromkeys(("td", "th"), {"style"}),
            allowed_classes={"span": {"formula"}},
            filter_style_properties={"text-align"},
            url_schemes={"http", "https", "mailto", "data"},
            attribute_filter=allowed,
        )
    )


def markdown_cell(cell: NotebookNode, authored: bool, folder: Path | None = None) -> Markup:
    """Pictures in `folder` stand where they are linked. Pasted ones follow the text."""
    text = PASTED.sub("", joined(cell["metadata"].get(AS_WRITTEN, "")) or cell["source"])
    if folder and ("![" in text or "<img" in text):
        shown = _cleaned(text, authored, LinkedPictures(folder))
    else:
        shown = markdown(text, authored)
    pasted = cell.get("attachments")
    return shown + Markup().join(map(_picture, pasted.values())) if pasted else shown


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def answer(cell: Cell, folder: Path) -> Markup:
    """A student's cell of a graded notebook, whose files are in `folder`."""
    if cell.kind == "code":
        return code(cell.source) + Markup().join(output(from_dict(shown)) for shown in cell.outputs)
    fields = {"source": cell.source, "metadata": cell.metadata, "attachments": cell.attachments}
    return markdown_cell(from_dict(fields), False, folder)


@cache
def _parser(allow_html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": allow_html}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)
    return parser.use(amsmath_plugin, renderer=lambda latex: _mathml(latex, {"display_mode": True}))


def _mathml(latex: str, options: dict[str, Any]) -> str:
    as_written = f"<code>{html.escape(latex)}</code>"
    # A macro can expand without bound.
    if len(latex) > LONGEST_FORMULA or re.search(r"\\(def|(re)?new|Declare)", latex):
        return as_written
    latex = re.sub(r"\\(begin|end)\{(equation|gather)\*?\}", "", html.unescape(latex))
    latex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{align*}", latex)
    try:
        math = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:  # its errors share no base class, and students' formulas may be anything
        return as_written
    for element in math.iter():  # its text holds character references, which would be escaped twice
        element.text = html.unescape(element.text or "")
        if re.fullmatch(r"\\[a-zA-Z]+", element.text):  # a command that it left, as in `\Big\lceil`
            point = convert_symbol(element.text)
            element.text = chr(int(point, 16)) if point else element.text[1:]
        if element.tag == "mi" and len(element.text) > 1:  # or `\log p` would read "logp"
            element.tag = "mo"
            element.attrib.update(lspace="0.15em", rspace="0.15em")
    shown = "<wbr>".join(
        ElementTree.tostring(part, encoding="unicode", short_empty_elements=False)
        for part in _breakable(math)
    )
    return f'<span class="formula">{shown}</span>' if options["display_mode"] else shown


def _breakable(math: ElementTree.Element) -> list[ElementTree.Element]:
    """A browser never breaks a formula, so it is cut after operators and wide gaps, as TeX would."""
    if len(math) != 1 or math[0].tag != "mrow":
        return [math]
    style = {"displaystyle": str(math.get("display") == "block").lower()}
    parts = [ElementTree.Element("math", style)]
    for element in math[0]:
        parts[-1].append(element)
        is_gap = element.tag == "mspace" and element.get("width") in ("1em", "2em")
        if element is not math[0][-1] and (
            is_gap or element.tag == "mo" and element.text in BREAK_AFTER
        ):
            parts.append(ElementTree.Element("math", style))
    return parts


@_shared
def code(source: str) -> Markup:
    return Markup(highlight(_shortened(source), _LEXER, _FORMATTER))


def code_styles() -> Markup:
    return Markup("\n".join(HtmlFormatter(style="friendly").get_token_style_defs(".code")))


@_shared
def verdict(text: str) -> Markup:
    """A check's card, from its plain form."""
    return Markup(f'<pre class="output">{inline_html(_shortened(text))}</pre>')


def output(shown: NotebookNode) -> Markup:
    """A picture or plain text. Of any richer output, the plain form is shown."""
    data = shown.get("data", {})
    if picture := _picture(data):
        return picture
    if "text/markdown" in data:
        return markdown(data["text/markdown"])
    text = shown.get("text") or data.get("text/plain", "")
    if shown.output_type == "error":
        text = "\n".join(shown.traceback) or f"{shown.ename}: {shown.evalue}"
    if not text.strip():
        return Markup()
    return Markup('<pre class="output">{}</pre>').format(strip_ansi(_shortened(text)).rstrip())


def _picture(data: dict[str, str]) -> Markup:
    embed = Markup('<img alt="A figure" src="data:{};base64,{}">').format
    for kind in PICTURES:
        if kind in data:
            return embed(kind, "".join(data[kind].split()))
    if "image/svg+xml" in data:  # in an <img>, its scripts cannot run
        svg = data["image/svg+xml"].encode(errors="replace")
        return embed("image/svg+xml", base64.b64encode(svg).decode())
    return Markup()


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}\n… (shortened)"
