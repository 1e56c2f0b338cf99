import codecs
from pathlib import Path

import chardet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybridflow.config.text import decode

CODE = (Path(__file__).parents[2] / "examples/shop/shop/api.py").read_text() * 5


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp932", "検索結果の一覧表"),
        ("cp932", "設定①を読み込む機能"),
        ("euc_jp", "検索結果を表示する"),
        ("gbk", "根据订单重量计算运费"),
        ("big5", "查詢使用者的訂單資料成功"),
        ("cp949", "사용자를 검색한다"),
        ("cp1251", "Поиск пользователя"),
        ("cp1252", "Größe in “Zoll”, 5 €"),
        *((name, "café 検索") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_few_words_in_a_long_file_of_code_are_read_right(encoding, words, newline):
    text = f'{CODE}label = "{words}"\npattern = "\\d~"\n{CODE}\x1a'
    assert decode(text.replace("\n", newline).encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "letter"), [("shift_jis", "表"), ("gbk", "誠"), ("latin-1", "°"), ("koi8-r", "я")]
)
def test_a_declared_coding_settles_what_one_letter_cannot(encoding, letter):
    text = f'#!/usr/bin/env python\n# -*- coding: {encoding} -*-\nlabel = "{letter}"\npattern = "\\d"\n'
    assert decode(text.encode(encoding)) == text


def test_nothing_is_guessed_about_utf_8(monkeypatch):
    monkeypatch.delattr(chardet, "detect")
    assert decode("\x1b[1m検索\x07\r\n".encode()) == "\x1b[1m検索\x07\n"


def test_binary_data_is_not_text():
    assert decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR") is None
    assert decode(b"\0" * 64) is None


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")))
def test_marked_text_round_trips(text):
    assert decode(codecs.BOM_UTF16_BE + text.encode("utf-16-be")) == decode(text.encode("utf-8-sig")) == text


@given(st.lists(st.integers(0x80, 0xFF), min_size=1, max_size=12).map(bytes))
def test_stray_bytes_in_a_comment_leave_the_code_as_it_is(stray):
    assert decode(b"# see " + stray + b" here\n" + CODE.encode()).endswith("here\n" + CODE)
