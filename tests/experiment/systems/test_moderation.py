import pytest

OPENAI, MISTRAL = "moderation:omni-moderation-latest", "moderation:mistral-moderation-2603"
POSTS = ["yeh hate hai", "yeh harassment hai", "yeh self-harm hai", "yeh theek hai"]


def test_openai_is_two_way_and_counts_only_hate_and_abuse(judge, server):
    assert judge(OPENAI, POSTS, base_url=server.url) == ["harmful", "harmful", "normal", "normal"]


def test_the_request_holds_the_post_and_nothing_of_a_chat(judge, server):
    judge(OPENAI, POSTS[:1], base_url=server.url, parameters={"seed": 1})
    request = server.requests[-1]
    assert request.path == "/v1/moderations"
    assert request.body == {"model": "omni-moderation-latest", "input": "yeh hate hai"}


def test_mistral(judge, server):
    posts = ["yeh hate_and_discrimination hai", "yeh law hai"]
    assert judge(MISTRAL, posts, base_url=server.url) == ["harmful", "normal"]


@pytest.mark.parametrize(
    ("change", "outcomes"),
    [
        ({"labels": {"hate": "hate", "harassment": "offensive"}}, "hate offensive normal normal"),
        ({"labels": {"flagged": "harmful"}}, "harmful harmful harmful normal"),
        # The server scores a category 0.9 or 0.2.
        ({"threshold": 0.95}, "normal normal normal normal"),
        ({"threshold": 0.1}, "harmful harmful harmful harmful"),
    ],
)
def test_another_reading_needs_no_call(judge, server, change, outcomes):
    judge(OPENAI, POSTS, base_url=server.url)
    server.requests.clear()
    assert judge(OPENAI, POSTS, base_url=server.url, **change) == outcomes.split()
    assert not server.requests
