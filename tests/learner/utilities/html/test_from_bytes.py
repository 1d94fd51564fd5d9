import random

import pytest

from learner.errors import RollerError
from learner.utilities import limits
from learner.utilities.html.from_bytes import snapshot_from_bytes


@pytest.mark.parametrize(
    ("html", "encoding"),
    [
        ("<p>Crème brûlée", "utf-8"),
        ("<p>Crème brûlée", "utf-8-sig"),
        ("<p>Crème brûlée", "utf-16"),
        ("<p>Crème brûlée à 5 €", "cp1252"),
        ("<meta charset=shift_jis><p>日本語", "shift_jis"),
        ("<p>A stray \0 and \x01", "utf-8"),
    ],
)
def test_a_page_is_decoded(html, encoding):
    assert snapshot_from_bytes(html.encode(encoding), "p").html == html


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"%PDF-1.7\n", "is a PDF"),
        (b"\x89PNG\r\n", "is an image"),
        (b'<?xml version="1.0"?><!DOCTYPE rdf:RDF [<!ENTITY a "b">]><rdf:RDF xmlns:owl="&owl;">', "is an ontology"),
        (b'<!-- a > b -->\n<Ontology xmlns="http://www.w3.org/2002/07/owl#">', "is an ontology"),
        (b"# Goods\n@prefix : <https://shop.example/terms#> .", "is an ontology"),
        (random.Random(1).randbytes(2000), "holds binary"),
        (b"<div>" * 60_000, "is nested too deeply"),
        (b"<div>" * 30_000 + b"</div>" * 30_000, "is nested too deeply"),
        (b"<p>x</p>" * 20_000 + b"<ul>" * 6_000, "is nested too deeply"),
        (b"<template>" + b"<div>" * 60_000, "is nested too deeply"),
        (b"<div>" * 4_999 + b"</div>" * 4_999, "is nested too deeply"),
        (b"<table><td>" * 2_500, "is nested too deeply"),
        (b"<br>" * (limits.MAX_TAGS + 1), "has too many nodes"),
        (b"x" * (limits.MAX_PAGE_BYTES + 1), "is too big"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_usable_page_is_refused_by_name(body, cause):
    with pytest.raises(RollerError, match=f"p.html {cause}"):
        snapshot_from_bytes(body, "p.html")


@pytest.mark.parametrize(
    "html",
    ["<table>" + "<tr><td><font>a<td><b>b" * 10_000, "<ul>" + "<li><p>a" * 20_000, "<script>" + "'<div>'," * 20_000],
    ids=["cells", "items", "script"],
)
def test_tags_left_open_are_not_taken_for_depth(html):
    assert snapshot_from_bytes(html.encode(), "p").html == html


@pytest.mark.parametrize(
    "note",
    [
        "<!-- saved from url=(0023)https://shop.example/1 -->",
        "<!--\n Page saved with SingleFile \n url: https://shop.example/1 \n-->",
    ],
)
def test_a_saved_page_keeps_its_address(note):
    body = f"<!DOCTYPE html>\n{note}<p>x".encode()
    assert snapshot_from_bytes(body, "p").url == "https://shop.example/1"
    assert snapshot_from_bytes(body, "p", url="https://given.example/").url == "https://given.example/"


@pytest.mark.parametrize(
    "html",
    [
        '<!-- <rdf:RDF xmlns:owl="http://www.w3.org/2002/07/owl#"> --><p>A licence in a comment',
        '<rdf:RDF xmlns="http://purl.org/rss/1.0/"><item>A feed</item>',
        "<pre>@prefix : &lt;a:b> .",
    ],
)
def test_what_only_resembles_an_ontology_is_a_page(html):
    assert snapshot_from_bytes(html.encode(), "p").html == html


def test_a_page_at_the_depth_limit_is_taken():
    assert snapshot_from_bytes(b"<div>" * (limits.MAX_DEPTH - 2), "p")


@pytest.mark.parametrize(
    "html",
    [
        "<p>" + "".join(f"<b id={number}>" for number in range(2_000)) + "<p>x" * 2_000,
        f"<p><b title='{'x' * 100_000}'>" + "<p>x" * 2_000,
    ],
    ids=["many reopened", "a long one reopened"],
)
def test_a_short_page_with_a_huge_tree_is_refused(html, monkeypatch):
    monkeypatch.setattr(limits, "PARSE_BYTES", 100 * limits.MEGABYTE)
    with pytest.raises(RollerError, match="p is too tangled"):
        snapshot_from_bytes(html.encode(), "p")
