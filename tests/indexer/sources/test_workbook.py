import datetime
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from indexer.errors import FonesError
from indexer.sources.workbook.cells import NOT_CALCULATED, ErrorCell, reads_as_error, shown
from indexer.sources.workbook.reading import read_sheets

DAY = datetime.datetime.fromisoformat("1975-04-03")
SHOWN = [
    (7, '"CY-"000', "CY-007"),
    (7, r"\C\Y\-000", "CY-007"),
    (1234, '"CY-"000', "CY-1234"),
    (7, '000"a"', "007a"),
    (7, '"Tape "General', "Tape 7"),
    (197503, r"0000\/00", "1975/03"),
    (512, "00-000", "00-512"),
    (7, '[Blue]"No. "0;"minus "0', "No. 7"),
    ("12b", '"CY-"@', "CY-12b"),
    ("007", "@", "007"),
    (7, "@", "7"),
    (7, "000", "007"),
    (1.1, "0.00", "1.10"),
    (35.1264, "0.00", "35.1264"),
    (-3.5, "0.0", "-3.5"),
    (1975, "#,##0_);(#,##0)", "1975"),
    (0.07, "0%", "7%"),
    (0.875, "# ?/?", "7/8"),
    (1e15, "0.00E+00", "1e+15"),
    (DAY, "dd/mm/yyyy", "1975-04-03"),
    (DAY, "mmm\\-yy", "1975-04"),
    (DAY, '"recorded "yyyy', "1975"),
    (True, "General", "TRUE"),
]


def ods(path, rows, *, others=""):
    names = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "style", "table", "text")
    )
    hidden = '<style:style style:name="h"><style:table-properties table:display="false"/>'
    with zipfile.ZipFile(path, "w") as package:
        package.writestr(
            "content.xml",
            f"<office:document-content {names}>{hidden}</style:style>{others}"
            f'<table:table table:name="Tapes">{"".join(rows)}</table:table>'
            "</office:document-content>",
        )
    return path


def row(*cells, repeats=1):
    start = f'<table:table-row table:number-rows-repeated="{repeats}">'
    return f"{start}{''.join(cells)}</table:table-row>"


def cell(text=None, attributes="", inside=""):
    paragraph = "" if text is None else f"<text:p>{text}</text:p>"
    return f"<table:table-cell {attributes}>{inside}{paragraph}</table:table-cell>"


def test_excel_of_any_age_gives_what_is_shown(tmp_path):
    new, old = openpyxl.Workbook(), xlwt.Workbook()
    sheet = old.add_sheet("Tapes")
    for at, (value, number_format, _) in enumerate(SHOWN):
        new.active.cell(at + 1, 1, value).number_format = number_format
        sheet.write(at, 0, value, xlwt.easyxf(num_format_str=number_format))
    new.save(tmp_path / "a.xlsx")
    old.save(tmp_path / "a.xls")
    for name in ("a.xlsx", "a.xls"):
        assert read_sheets(tmp_path / name)[0].rows == [[text] for _, _, text in SHOWN]


@given(st.integers(0, 10**12), st.text('0#?.,"\\-/ ;[]_*CY', max_size=8))
def test_no_format_hides_a_digit(number, number_format):
    remaining = iter(shown(number, number_format))
    assert all(digit in remaining for digit in str(number))


def test_xls_with_merged_cells_errors_and_a_hidden_sheet(tmp_path):
    book = xlwt.Workbook()
    book.add_sheet("Old").visibility = 1
    sheet = book.add_sheet("Tapes")
    sheet.write_merge(0, 2, 1, 1, "Πάφος")
    for at, name in enumerate("abc"):
        sheet.write(at, 0, name)
    sheet.row(1).set_cell_error(2, 0x2A)
    book.save(tmp_path / "misnamed.xlsx")
    (read,) = read_sheets(tmp_path / "misnamed.xlsx")
    assert read.rows == [["a", "Πάφος", ""], ["b", "Πάφος", "#N/A"], ["c", "Πάφος", ""]]
    assert isinstance(read.rows[1][2], ErrorCell)


def test_ods_as_libreoffice_writes_it(tmp_path):
    number = 'office:value-type="float" office:value="{}"'.format
    date = 'office:value-type="date" office:date-value="1975-04-03"'
    comment = "<office:annotation><text:p>Ask her.</text:p></office:annotation>"
    covered, rest = "<table:covered-table-cell/>", cell(None, 'table:number-columns-repeated="999"')
    rows = [
        row(cell("a"), cell("Baf", 'table:number-rows-spanned="3"', comment), rest),
        row(cell('b<text:s text:c="2"/><text:span>c</text:span></text:p><text:p>d'), covered),
        row(cell("CY-007", number(7)), covered, cell("#N/A", 'table:formula="of:=NA()"')),
        row(rest, repeats=2),
        row(cell("35,13", number(35.1264)), cell("007", number(7)), cell("1.975", number(1975))),
        row(cell("03/04/75", date), cell("Apr 75", date), cell("1975", date)),
        row(cell(), cell("x", 'table:number-columns-repeated="2"'), repeats=2),
        row(rest, repeats=1_048_000),
    ]
    hidden = f'<table:table table:style-name="h">{row(cell("old"))}</table:table>'
    (read,) = read_sheets(ods(tmp_path / "a.ods", rows, others=hidden))
    assert read.rows == [
        ["a", "Baf", ""],
        ["b  c\nd", "Baf", ""],
        ["CY-007", "Baf", "#N/A"],
        *([[]] * 2),
        ["35.1264", "007", "1975"],
        ["1975-04-03", "1975-04", "1975"],
        *([["", "x", "x"]] * 2),
    ]
    assert isinstance(read.rows[2][2], ErrorCell)


def test_an_ods_filled_to_its_edges_is_refused_at_once(tmp_path):
    filled = row(cell("x", 'table:number-columns-repeated="16384"'), repeats=1_048_576)
    with pytest.raises(FonesError, match="over 256 MB"):
        read_sheets(ods(tmp_path / "a.ods", [filled]))


def test_a_formula_gives_its_result_or_its_error_and_never_its_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["=VLOOKUP(A2,B:C,2)", "=A2&B2", "=B2", "=NOSUCH(B2)", "=a lament"])
    book.save(tmp_path / "a.xlsx")
    results = {"A1": ("e", "#N/A"), "B1": ("str", "Ninni"), "D1": ("e", "#NAME?")}
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b", "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            for place, (kind, value) in results.items() if "sheet1" in name else ():
                before, _, after = text.partition(f'<c r="{place}">')
                formula, _, after = after.partition("</f>")
                text = f'{before}<c r="{place}" t="{kind}">{formula}</f><v>{value}</v>'
                text += after[after.index("</c>") :]
            new.writestr(name, text)
    (read,) = read_sheets(tmp_path / "b")
    assert read.rows == [["#N/A", "Ninni", NOT_CALCULATED, "#NAME?", "=a lament"]]
    assert [isinstance(each, ErrorCell) for each in read.rows[0]] == [1, 0, 1, 1, 0]


def test_errors_are_known_in_three_languages():
    errors = ["#N/A", "#DIV/0!", "#NAME?", "#Δ/Υ", "#ΔΙΑΙΡ./0!", "#YOK", "#DEĞER!", "Err:502"]
    assert all(map(reads_as_error, [*errors, NOT_CALCULATED, "######"]))
    assert not any(map(reads_as_error, ["#1", "#", "N/A", "F#", "Song #2!", "#ninni"]))


@pytest.mark.parametrize("data", [b"file,title\n", b"PK\3\4", b"\xd0\xcf\x11\xe0" * 99])
def test_what_is_no_workbook_is_refused(tmp_path, data):
    (tmp_path / "a.xls").write_bytes(data)
    with pytest.raises(FonesError, match="not a workbook"):
        read_sheets(tmp_path / "a.xls")
