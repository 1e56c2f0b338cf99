import pytest

from hybridflow.codebase.files import words
from hybridflow.codebase.search.matches import search
from hybridflow.routing.subject import read_subject

FILES = {
    "app/a.py": "def run(order):\n    # 根据订单重量计算运费并保存\n    return order.weight * 3\n",
    "app/b.py": "def run(user):\n    # 给新用户发送欢迎邮件\n    return user.email\n",
    "app/c.py": "def run(item):\n    # 倉庫の在庫をチェックする\n    return item.count\n",
    "app/d.py": "def run(user):\n    # 비밀번호를 재설정합니다\n    return user.secret\n",
    "app/e.py": "def greet(user):\n    return user.name\n",
    "app/f.py": "def send_digest():\n    # 失败时调用retry_later重试\n    return 1\n",
}


@pytest.mark.parametrize(
    ("prompt", "path"),
    [
        ("发送欢迎邮件的时候出错了", "app/b.py"),
        ("运费", "app/a.py"),
        ("在庫チェックが遅い", "app/c.py"),
        ("비밀번호 재설정이 안 돼요", "app/d.py"),
        ("请修改greet函数的返回值", "app/e.py"),
        ("请看app/d.py的代码", "app/d.py"),
        ("retry_later", "app/f.py"),
    ],
)
def test_the_right_file_comes_first(make_repo, prompt, path):
    assert search(make_repo(FILES).codebase(), prompt, 3)[0].path == path


def test_a_name_that_touches_such_text_is_a_name(make_repo):
    codebase = make_repo(FILES).codebase()
    assert codebase.holding("retry_later") == ["app/f.py"]
    assert [name.word for name in read_subject("请修改send_digest函数", codebase).names] == ["send_digest"]


def test_pairs_that_are_no_words_do_not_make_a_subject_absent(make_repo):
    assert read_subject("发送欢迎邮件的时候出错了", make_repo(FILES).codebase()).absent == []


def test_other_text_is_left_as_it_is():
    text = "größe_berechnen привет\ncafé"
    assert words.paired(text) == words.unglued(text) == text
