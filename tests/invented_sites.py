"""Invented sites, each with one shape that pages have.

A site is a function from a generator and `new` to a page's main part and its records. `new` is true on the test pages,
which may then show what the examples did not.
"""

import json
import random

from learner import Page
from learner.dataset.examples.json_lines import record_from

SITES = {}
WORDS = ["amber", "birch", "copper", "dune", "ember", "flint", "grove", "heath", "iris", "juniper", "kelp", "larch"]
THINGS = ["Kettle", "Lamp", "Easel", "Saddle", "Mirror", "Anvil", "Barrel", "Ladder"]


BEGUN_LISTS = []
"""The sites whose first records mislead, or say less than the rest of their page does."""


def site(function):
    SITES[function.__name__] = function
    return function


def begun_list(function):
    BEGUN_LISTS.append(function.__name__)
    return site(function)


class Dice(random.Random):
    def name(self):
        return f"{self.choice(WORDS).title()} {self.choice(THINGS)} {self.randint(100, 999)}"

    def person(self):
        return " ".join(word.title() for word in self.sample(WORDS, 2)) + self.choice(["son", "ley", "ford", "by", ""])

    def price(self):
        return f"${self.randint(5, 400)}.{self.randint(10, 99)}"

    def items(self, fewest=3, most=6):
        return [{"name": self.name(), "price": self.price()} for _ in range(self.randint(fewest, most))]

    def sentence(self):
        return " ".join(self.choices(WORDS, k=self.randint(9, 15))).capitalize() + "."


def each(template, items):
    return "".join(template.format(**item) for item in items)


@site
def json_ld_only(dice, new):
    record = {"name": dice.name(), "sku": f"K{dice.randint(1000, 9999)}", "price": f"{dice.randint(5, 99)}.50"}
    record["author"] = [f"{dice.person()}é" for _ in range(dice.randint(1, 3) if new else 2)]
    authors = [{"@type": "Person", "name": name} for name in record["author"]]
    product = {"@type": "Product", "sku": record["sku"], "author": authors if len(authors) > 1 else authors[0]}
    graph = [{"@type": "Organization", "sku": "none"}, product | {"offers": {"@type": "Offer", "price": "PRICE"}}]
    dice.shuffle(graph)
    data = json.dumps({"@graph": graph}).replace('"PRICE"', record["price"])
    return f'<h1>{record["name"]}</h1><script type="application/ld+json">{data}</script>', [record]


@site
def head_only(dice, new):
    record = {"name": dice.name() + " - XL" * new, "code": str(dice.randint(10**5, 10**6)), "price": dice.price()}
    metas = [f'<meta property="og:sku" content="{record["code"]}">', '<meta name="robots" content="all">']
    dice.shuffle(metas)
    return f"<title>{record['name']} - Example shop</title>{''.join(metas)}<!--body--><p>{record['price']}</p>", [
        record
    ]


@site
def attributes(dice, new):
    items = [
        item
        | {"day": f"2031-03-{dice.randint(10, 28)}", "id": f"x{n}{dice.randint(100, 999)}", "stars": dice.choice("ABC")}
        for n, item in enumerate(dice.items())
    ]
    row = (
        '<div class="hit" data-id="{id}"><h3>{name}</h3><time datetime="{day}">soon</time>'
        '<i class="stars grade-{stars}"></i><input value="{price}"></div>'
    )
    return each(row, items), items


@site
def images_in_styles_and_srcset(dice, new):
    items = [{"name": dice.name(), "n": dice.randint(1000, 9999)} for _ in range(4)]
    row = (
        '<figure><div style="background: url(\'/b/{n}.jpg\')"></div><img srcset="/s/{n}.jpg 1x, /l/{n}.jpg 2x">'
        "<figcaption>{name}</figcaption></figure>"
    )
    address = "https://shop.example/{}/{n}.jpg".format
    return each(row, items), [{"name": i["name"], "back": address("b", **i), "big": address("l", **i)} for i in items]


@site
def lazy_images_below_the_fold(dice, new):
    items = [{"name": dice.name(), "image": f"https://shop.example/i/{dice.randint(1000, 9999)}.jpg"} for _ in range(4)]
    lazy = '<li><img src="/wait.gif" data-src="{image}"><b>{name}</b></li>'
    eager = '<li><img src="{image}"><b>{name}</b></li>'
    return f"<ul>{each(eager, items[:2])}{each(lazy if new else eager, items[2:])}</ul>", items


@site
def separated_values(dice, new):
    record = {"name": dice.name(), "tag": dice.sample(WORDS, dice.randint(1, 5) if new else 3)}
    tags = ", ".join(record["tag"][:-1]) + " and " * (len(record["tag"]) > 1) + record["tag"][-1]
    return f"<h1>{record['name']}</h1><p>Made in Ely</p><p>Tags: {tags}.</p>", [record]


@site
def price_in_pieces(dice, new):
    items = dice.items()
    pieces = [item | dict(zip(("whole", "cents"), item["price"][1:].split("."), strict=True)) for item in items]
    return each("<p><a>{name}</a> for <i>$</i><b>{whole}</b><sup>.{cents}</sup> each</p>", pieces), items


@site
def paragraphs_without_a_wrapper(dice, new):
    name, paragraphs = dice.name(), [dice.sentence() for _ in range(dice.randint(1, 4) if new else dice.randint(2, 3))]
    about = "".join(f"<p>{text}</p>" for text in paragraphs)
    return f"<h1>{name}</h1><h2>About</h2>{about}<h2>Delivery</h2><p>{dice.sentence()}</p>", [
        {"name": name, "about": " ".join(paragraphs)}
    ]


@site
def prose_with_markup_after_a_label(dice, new):
    name, first, last = dice.name(), dice.sentence(), dice.sentence()
    middle = "<i>Really</i> " if new else "Really "
    return f"<h1>{name}</h1><div><b>Plot:</b> {first} {middle}{last}<br><b>Year:</b> 1999</div>", [
        {"name": name, "plot": f"{first} Really {last}"}
    ]


def _spanning(dice):
    rows, records = "", []
    for maker in dice.sample(WORDS, 3):
        items = dice.items(1, 3)
        cell = f'<td rowspan="{len(items)}">{maker}</td>'
        rows += "".join(
            f"<tr>{cell * (not n)}<td>{i['name']}</td><td>{i['price']}</td></tr>" for n, i in enumerate(items)
        )
        records += [{"maker": maker} | item for item in items]
    return rows, records


@site
def spanning_cell(dice, new):
    rows, records = _spanning(dice)
    return f"<table><tr><th>Maker</th><th>Item</th><th>Cost</th></tr>{rows}</table>", records


@site
def spanning_cell_without_a_header(dice, new):
    rows, records = _spanning(dice)
    return f"<table>{rows}</table>", records


@site
def heading_rows(dice, new):
    groups = {maker: dice.items(1, 3) for maker in dice.sample(WORDS, 3)}
    row = "<tr><td>{name}</td><td>{price}</td></tr>"
    rows = "".join(f'<tr><td colspan="2"><b>{maker}</b></td></tr>{each(row, items)}' for maker, items in groups.items())
    return f"<table>{rows}</table>", [{"maker": maker} | item for maker, items in groups.items() for item in items]


@site
def page_heading_for_all_records(dice, new):
    kind, items = dice.choice(WORDS), dice.items(1 if new else 3)
    return f"<h1>{kind}</h1><ul>{each('<li><a>{name}</a><em>{price}</em></li>', items)}</ul>", [
        {"kind": kind} | item for item in items
    ]


@site
def three_levels(dice, new):
    def shelf():
        return {"shelf": dice.person(), "item": dice.items(1, 3)}

    shops = [{"shop": dice.name(), "shelves": [shelf() for _ in range(dice.randint(1, 3))]} for _ in range(2)]
    html = "".join(
        f"<section><h2>{shop['shop']}</h2>"
        + "".join(
            f"<div><h3>{one['shelf']}</h3><ul>{each('<li><a>{name}</a> <b>{price}</b></li>', one['item'])}</ul></div>"
            for one in shop["shelves"]
        )
        + "</section>"
        for shop in shops
    )
    return html, shops


@site
def nested_under_headings(dice, new):
    groups = [{"maker": dice.person(), "item": dice.items(1, 3)} for _ in range(3)]
    item = "<p><a>{name}</a> <b>{price}</b></p>"
    return "".join(f"<h2>{group['maker']}</h2>{each(item, group['item'])}" for group in groups), groups


@site
def one_nested_record_then_several(dice, new):
    record = {"title": dice.person(), "offer": dice.items(1, 4 if new else 1)}
    offers = each('<div class="offer"><span>{name}</span><b>{price}</b></div>', record["offer"])
    return f"<h1>{record['title']}</h1><div>{offers}</div>", [record]


@site
def hidden_copies(dice, new):
    items = dice.items()
    cards = each('<div class="card"><h3>{name}</h3><span>{price}</span></div>', items)
    blank = '<div class="card" style="display:none"><h3>Name</h3><span>$0.00</span></div>' * new
    return f"<div hidden>{cards}</div><div>{cards}{blank}</div>", items


@site
def copies_hidden_by_a_style_sheet(dice, new):
    items = dice.items()
    cards = each('<div class="card"><h3>{name}</h3><span>{price}</span></div>', items)
    return f'<div class="wide">{cards}</div><div class="narrow">{cards}</div>', items


@site
def carousel_clones(dice, new):
    items, card = dice.items(), '<div class="card"%s><h3>{name}</h3><span>{price}</span></div>'
    clone = each(card % ' aria-hidden="true"', items[-1:])
    return f"<div>{clone}{each(card % '', items)}</div>", items


@site
def terms_and_definitions(dice, new):
    items = [{"name": dice.name(), "note": dice.sample(WORDS, dice.randint(1, 3))} for _ in range(4)]
    entries = (f"<dt>{item['name']}</dt>" + "".join(map("<dd>{}</dd>".format, item["note"])) for item in items)
    return f"<dl>{''.join(entries)}</dl>", items


@site
def grid_with_a_short_last_row(dice, new):
    items, cell = dice.items(4, 8), "<td><b>{name}</b><br>{price}</td>"
    return "<table>" + "".join(f"<tr>{each(cell, items[at : at + 3])}</tr>" for at in range(0, len(items), 3)), items


@site
def lines_parted_by_breaks(dice, new):
    items = dice.items()
    return f"<p>Our range<br>{each('{name}, only {price}<br>', items)}Ask us for more</p>", items


@site
def lines_of_preformatted_text(dice, new):
    items = dice.items()
    lines = each("{name:<24} {price:>9}\n", items)
    return f"<pre>Item                         Price\n-----------------\n{lines}\nPrices may change.</pre>", items


@site
def records_in_one_sentence(dice, new):
    items = dice.items()
    return f"<h2>Offers</h2><p>{'; '.join(each('{name} ({price})', [item]) for item in items)}</p>", items


@site
def records_in_columns(dice, new):
    items = [item | {"price": dice.choice(["$5", "$7"])} for item in dice.items(2, 4)]
    names, prices = each("<td>{name}</td>", items), each("<td>{price}</td>", items)
    return f"<table><tr><th>Model</th>{names}</tr><tr><th>Price</th>{prices}</tr></table>", items


@site
def second_author_as_a_link(dice, new):
    items = [
        {"name": dice.name(), "by": [dice.person() for _ in range(dice.randint(1, 3) if new else 1)]} for _ in "abc"
    ]
    link = '<a href="/people/{0}">{0}</a>'.format
    return "".join(f"<div><h3>{i['name']}</h3><p>by {', '.join(map(link, i['by']))}</p></div>" for i in items), items


@site
def second_author_as_an_item(dice, new):
    record = {"name": dice.name(), "by": [dice.person() for _ in range(dice.randint(1, 3) if new else 1)]}
    people = "".join(f"<li><span>{name}</span></li>" for name in record["by"])
    return f"<h1>{record['name']}</h1><h2>Writers</h2><ul>{people}</ul><h2>Size</h2><ul><li>Big</li></ul>", [record]


@site
def second_author_with_the_same_class(dice, new):
    record = {"name": dice.name(), "author": [dice.person() for _ in range(dice.randint(1, 3) if new else 1)]}
    people = " ".join(f'<span class="author">{name}</span>' for name in record["author"])
    return f"<h1>{record['name']}</h1><p>{people}</p>", [record]


@site
def repeated_header_and_a_total(dice, new):
    first, second, row = dice.items(), dice.items(), "<tr><td><a>{name}</a></td><td>{price}</td></tr>"
    header = "<tr><th>Item</th><th>Cost</th></tr>"
    total = f"<tr><td>Total</td><td>{dice.price()}</td></tr>"
    return f"<table>{header}{each(row, first)}{header * new}{each(row, second)}{total}</table>", first + second


@site
def no_results(dice, new):
    items = dice.items(0, 1) if new else dice.items()
    rows = each("<li><a>{name}</a><b>{price}</b></li>", items) or "<li>Nothing matches your search</li>"
    return f'<ul class="results">{rows}</ul>', items


@site
def another_template(dice, new):
    if new and dice.random() < 0.6:
        cards = each('<div class="card"><h3>{name}</h3><span class="price">{price}</span></div>', dice.items())
        return f"<h1>All our lamps</h1>{cards}", []
    record = dice.items()[0]
    facts = "<table><tr><th>Weight</th><td>2 kg</td></tr></table><button>Add to basket</button>"
    return each('<h1>{name}</h1><p class="buy"><span class="price">{price}</span></p>', [record]) + facts, [record]


@site
def optional_slot_before_the_rest(dice, new):
    items = [({"badge": dice.choice(WORDS)} if n % 3 == 1 else {}) | item for n, item in enumerate(dice.items(4))]
    return "".join(
        each("<i>{badge}</i> " * ("badge" in i) + "<a>{name}</a> <b>{price}</b><br>", [i]) for i in items
    ), items


@site
def old_price_not_seen_before(dice, new):
    items = dice.items()
    old = f'<del><span class="price">{dice.price()}</span></del> ' * new
    return each(
        '<div class="card"><h3>{name}</h3><p>' + old + '<span class="price">{price}</span></p></div>', items
    ), items


@site
def labelled_lines_in_any_order(dice, new):
    record = {"name": dice.name(), "town": dice.choice(WORDS).title(), "phone": f"0{dice.randint(10**8, 10**9)}"}
    if new and dice.random() < 0.4:
        del record["phone"]
    lines = [f"{slot.title()}: {record[slot]}" for slot in ("town", "phone") if slot in record] + ["Fax: 0123"]
    if new:
        dice.shuffle(lines)
    return f"<h1>{record['name']}</h1><p>{'<br>'.join(lines)}</p>", [record]


@site
def same_value_in_every_example(dice, new):
    record = {"name": dice.person(), "team": dice.person() if new else "Ely Owls", "height": f"6-{dice.randint(0, 9)}"}
    return each("<h1>{name}</h1><ul><li><a href='/t'>{team}</a></li><li>{height}</li><li>Right</li></ul>", [record]), [
        record
    ]


@site
def optional_end_of_a_text(dice, new):
    items = [{"name": dice.name(), "town": dice.person()} | ({"zip": f"7{n}011"} if n % 2 else {}) for n in range(5)]
    rows = (
        f"<li><b>{i['name']}</b><p>{i['town']}{' (' + i['zip'] + ')' if 'zip' in i else ''}</p></li>" for i in items
    )
    return f"<ul>{''.join(rows)}</ul>", items


@site
def signs_and_separators_in_numbers(dice, new):
    amounts = (
        ["-3.5", "1,204.25", "0", "+12"] if new else [f"{dice.randint(1, 99)}.{dice.randint(1, 9)}" for _ in "abc"]
    )
    items = [{"name": dice.name(), "change": amount} for amount in amounts]
    return each("<p><a>{name}</a><span>{change} points</span></p>", items), items


@site
def striped_and_featured_rows(dice, new):
    items = dice.items()
    kinds = ["featured" if new and not n else ("odd", "even")[n % 2] for n in range(len(items))]
    rows = (
        each(f'<tr class="{kind}"><td>{{name}}</td><td>{{price}}</td></tr>', [i])
        for kind, i in zip(kinds, items, strict=True)
    )
    return f"<table><tr><td>Item</td><td>Price</td></tr>{''.join(rows)}</table>", items


@site
def one_of_two_like_lists(dice, new):
    items, item = dice.items(), "<li><a>{name}</a><b>{price}</b></li>"
    lists = [f"<h2>In stock</h2><ul>{each(item, items)}</ul>", f"<h2>Sold out</h2><ul>{each(item, dice.items())}</ul>"]
    return "".join(lists[:: -1 if new else 1]), items


@site
def two_pairs_a_row(dice, new):
    record = {"name": dice.name(), "width": f"{dice.randint(10, 99)} cm", "depth": f"{dice.randint(100, 999)} cm"}
    pairs = [f"<th>{k.title()}</th><td>{v}</td>" for k, v in [*record.items(), ("height", "3 cm")]]
    if new:
        dice.shuffle(pairs)
    return f"<table><tr>{pairs[0]}{pairs[1]}</tr><tr>{pairs[2]}{pairs[3]}</tr></table>", [record]


@site
def replies_within_comments(dice, new):
    records = []

    def comment(depth):
        records.append({"who": dice.person(), "says": dice.sentence()})
        own = each('<b class="who">{who}</b><p>{says}</p>', records[-1:])
        replies = "".join(comment(depth + 1) for _ in range(dice.randint(0, 2) if depth < 2 else 0))
        return f'<div class="comment">{own}{replies}</div>'

    return "".join(comment(0) for _ in range(3)), records


@site
def tags_left_open(dice, new):
    items = dice.items(4, 9)
    return each('<font size="2"><a href="/p">{name}</a> costs <b>{price}</b><br>', items), items


@site
def link_missing_from_a_cell(dice, new):
    items = dice.items()
    cells = [i["name"] if new and n == 1 else f"<a href='/p/{n}'>{i['name']}</a>" for n, i in enumerate(items)]
    rows = "".join(f"<tr><td>{cell}</td><td>{item['price']}</td></tr>" for cell, item in zip(cells, items, strict=True))
    return f"<table><tr><th>Item</th><th>Cost</th></tr>{rows}</table>", items


@site
def empty_cell(dice, new):
    items = [item | {"note": dice.choice(WORDS)} for item in dice.items()]
    if new:
        items[1]["price"] = ""
    rows = each("<tr><td>{name}</td><td>{price}</td><td>{note}</td></tr>", items)
    return f"<table>{rows}</table>", [{slot: text for slot, text in item.items() if text} for item in items]


@site
def advert_not_seen_before(dice, new):
    items = dice.items()
    advert = f'<li class="ad"><a>{dice.name()}</a><b>{dice.price()}</b></li>' * new
    item = '<li class="result"><a>{name}</a><b>{price}</b></li>'
    return f"<ul>{each(item, items[:2])}{advert}{each(item, items[2:])}</ul>", items


@site
def separated_values_in_a_list(dice, new):
    items = [{"name": dice.name(), "tag": dice.sample(WORDS, dice.randint(0, 4))} for _ in range(5)]
    rows = (f"<li><b>{i['name']}</b><span>{' · '.join(i['tag'])}</span></li>" for i in items)
    return f"<ul>{''.join(rows)}</ul>", [{slot: v for slot, v in item.items() if v} for item in items]


@site
def optional_nested_rows(dice, new):
    shops = [{"shop": dice.person(), "item": dice.items(0, 3)} for _ in range(3)]
    row, head = "<tr><td>{name}</td><td>{price}</td></tr>", "<tr><th>Item</th><th>Cost</th></tr>"
    tables = (f"<table>{head}{each(row, shop['item'])}</table>" * bool(shop["item"]) for shop in shops)
    html = "".join(f"<div><h3>{shop['shop']}</h3>{table}</div>" for shop, table in zip(shops, tables, strict=True))
    return html, [{slot: v for slot, v in shop.items() if v} for shop in shops]


@site
def definitions_come_and_go(dice, new):
    record = {"name": dice.name(), "cast": [dice.person() for _ in range(dice.randint(1, 3) if new else 1)]}
    record |= {"music": [dice.person()]} if not new or dice.random() < 0.5 else {}
    facts = [*list(record.items())[1:], ("camera", [dice.person()])]
    dice.shuffle(facts if new else [])
    terms = "".join(f"<dt>{term.title()}</dt>" + "".join(map("<dd>{}</dd>".format, some)) for term, some in facts)
    return f"<h1>{record['name']}</h1><dl>{terms}</dl>", [record]


@site
def label_and_value_in_one_item(dice, new):
    record = {"name": dice.name(), "weight": f"{dice.randint(1, 99)} kg", "load": f"{dice.randint(100, 999)} kg"}
    facts = [f"Weight {record['weight']}", f"Load {record['load']}", "Boxed 7 kg"]
    dice.shuffle(facts if new else [])
    return f"<h1>{record['name']}</h1><ul>{''.join(map('<li>{}</li>'.format, facts))}</ul>", [record]


@site
def headings_at_two_levels(dice, new):
    html, records = "", []
    for county in dice.sample(WORDS, 2):
        html += f"<h2>{county}</h2>"
        for town in (dice.person() for _ in range(dice.randint(1, 2))):
            items = dice.items(1, 3)
            html += f"<h3>{town}</h3><ul>{each('<li><a>{name}</a> {price}</li>', items)}</ul>"
            records += [{"county": county, "town": town} | item for item in items]
    return html, records


@site
def spanning_cell_in_the_middle(dice, new):
    rows, records = "", []
    for maker in dice.sample(WORDS, 3):
        items = dice.items(1, 3)
        for n, item in enumerate(items):
            cell = f'<td rowspan="{len(items)}">{maker}</td>' * (not n)
            rows += f"<tr><td>{item['name']}</td>{cell}<td>{item['price']}</td></tr>"
        records += [item | {"maker": maker} for item in items]
    return f"<table><tr><th>Item</th><th>Maker</th><th>Cost</th></tr>{rows}</table>", records


@site
def list_in_json_ld(dice, new):
    items = [item | {"tag": dice.sample(WORDS, dice.randint(1, 2))} for item in dice.items(1 if new else 3)]
    products = [{"name": i["name"], "keywords": i["tag"], "offers": {"price": i["price"]}} for i in items]
    data = {"@type": "ItemList", "itemListElement": [{"@type": "ListItem", "item": one} for one in products]}
    return f'<div id="app"></div><script type="application/ld+json">{json.dumps(data)}</script>', items


@site
def nested_records_in_json_ld(dice, new):
    record = {"title": dice.person(), "offer": dice.items(1 if new else 2, 3)}
    offers = [{"@type": "Offer", "seller": {"name": one["name"]}, "price": one["price"]} for one in record["offer"]]
    data = json.dumps({"@type": "Product", "offers": offers if len(offers) > 1 else offers[0]})
    return f'<h1>{record["title"]}</h1><script type="application/ld+json">{data}</script>', [record]


@site
def json_in_an_attribute(dice, new):
    items = [{"name": dice.name(), "sku": f"K-{dice.randint(100, 99999)}"} for _ in range(4)]
    return each("""<div data-track='{{"list":"all","sku":"{sku}","n":1}}'><h3>{name}</h3></div>""", items), items


@site
def featured_record_with_its_own_markup(dice, new):
    items = dice.items()
    top = each('<section class="top"><h2>{name}</h2><p><em>{price}</em></p></section>', items[:1])
    return f"{top}<ul class='rest'>{each('<li><a>{name}</a><b>{price}</b></li>', items[1:])}</ul>", items


@site
def tables_with_their_own_column_order(dice, new):
    first, second = dice.items(), dice.items()
    return (
        f"<table><tr><th>Item</th><th>Cost</th></tr>{each('<tr><td>{name}<td>{price}', first)}</table>"
        f"<table><tr><th>Cost</th><th>Item</th></tr>{each('<tr><td>{price}<td>{name}', second)}</table>"
    ), first + second


@site
def no_slot_in_every_record(dice, new):
    items = dice.items(5)
    del items[1]["name"], items[3]["price"]
    cells = (each("<b>{name}</b>" * ("name" in i) + "<i>{price}</i>" * ("price" in i), [i]) for i in items)
    return "".join(f'<div class="hit">{cell}</div>' for cell in cells), items


@site
def identical_records(dice, new):
    items = dice.items(2, 3)
    items = [items[0], *items, items[-1]]
    return f"<ol>{each('<li><a>{name}</a><b>{price}</b></li>', items)}</ol>", items


@site
def text_split_by_comments(dice, new):
    items = [{"name": dice.name(), "left": str(dice.randint(1, 99))} for _ in range(4)]
    return each("<div><h3>{name}</h3><p>Only <!-- -->{left}<!-- --> left</p></div>", items), items


@site
def old_price_after_the_new(dice, new):
    [record] = dice.items(1, 1)
    old = f' <s class="price">{dice.price()}</s> <span class="price was">{dice.price()}</span>' * new
    return each('<h1>{name}</h1><p class="buy"><span class="price">{price}</span>' + old + "</p>", [record]), [record]


@site
def old_price_before_the_new(dice, new):
    [record] = dice.items(1, 1)
    old = f'<span class="price price--old">{dice.price()}</span> ' * new
    return each('<h1>{name}</h1><p class="buy">' + old + '<span class="price">{price}</span></p>', [record]), [record]


@site
def address_over_several_lines(dice, new):
    record = {"name": dice.name()}
    lines = [f"{dice.randint(1, 99)} {dice.choice(WORDS)} Road", *(dice.person() for _ in range(dice.randint(1, 3)))]
    return f"<h1>{record['name']}</h1><p><b>Address:</b><br>{'<br>'.join(lines)}<br><b>Phone:</b> 012</p>", [
        record | {"address": " ".join(lines)}
    ]


@site
def several_slots_in_a_text_with_a_separator_inside(dice, new):
    items = [
        {"who": dice.person() + ", Jr." * (new and not n), "year": str(dice.randint(1950, 2020)), "town": dice.person()}
        for n in range(4)
    ]
    return each("<p class='cite'>{who}, {year}, {town}</p>", items), items


@site
def sponsored_mark_in_an_attribute(dice, new):
    items, item = dice.items(), "<li{mark}><a>{name}</a><b>{price}</b></li>"
    rows = [item.format(mark="", **one) for one in items]
    rows.insert(dice.randint(0, len(rows)), item.format(mark=" data-promoted", name=dice.name(), price=dice.price()))
    return f"<ul>{''.join(rows)}</ul>", items


@site
def slot_missing_for_the_first_time(dice, new):
    items = dice.items()
    if new:
        del items[1]["price"]
    cards = (
        each('<h3 class="heading">{name}</h3>' + '<p class="cost">{price}</p>' * ("price" in i), [i]) for i in items
    )
    return f"<div><ul>{''.join(map('<li>{}</li>'.format, cards))}</ul></div>", items


@begun_list
def equal_scores_at_the_top(dice, new):
    scores = ["9.8", "9.8", "9.8"] * (not new) + [f"{dice.randint(1, 8)}.{dice.randint(0, 9)}" for _ in range(5)]
    items = [{"name": dice.name(), "score": score} for score in scores]
    row = "<div class=game><h3>{name}</h3><div><span>{score}</span></div></div>"
    return f"<p>Best score <b>{scores[0]}</b></p>{each(row, items)}", items


@begun_list
def names_in_alphabetical_order(dice, new):
    names = sorted([f"A {dice.person()}" for _ in range(3)] + [dice.person() for _ in range(6)])
    items = [{"name": name, "town": dice.choice(WORDS).title()} for name in names]
    row = "<div><p><span>{name}</span></p><p><span>{town}</span></p></div>"
    return f"<p><span>Members</span></p>{each(row, items)}", items


@begun_list
def hidden_caption_in_a_rating(dice, new):
    items = [{"name": dice.name(), "rating": f"{dice.randint(1, 4)}.{dice.randint(0, 9)}"} for _ in range(6)]
    captions = ['<span class="visually-hidden">out of 5 stars</span>' * (new or n > 3) for n in range(6)]
    row = "<li><a>{name}</a> <b class=stars>{rating}{}</b></li>".format
    rows = (row(caption, **item) for item, caption in zip(items, captions, strict=True))
    return f"<ul>{''.join(rows)}</ul>", items


@begun_list
def old_price_that_only_a_class_marks(dice, new):
    items = dice.items(5, 7)
    old = [f"<span class=before>{dice.price()}</span> " * (new and n % 2) for n in range(len(items))]
    rows = (f"<li><a>{i['name']}</a><p class=cost>{o}{i['price']}</p></li>" for i, o in zip(items, old, strict=True))
    return f"<ul>{''.join(rows)}</ul>", items


@begun_list
def cents_in_a_span_with_a_comma(dice, new):
    items = [{"name": dice.name(), "price": f"{dice.randint(5, 400)},{dice.randint(10, 99)} €"} for _ in range(5)]
    prices = (item["price"].replace(" ", "</span> ").replace(",", "<span class=cents>") for item in items)
    rows = (f"<li><a>{i['name']}</a><p class=cost>{price}</p></li>" for i, price in zip(items, prices, strict=True))
    return f"<ul>{''.join(rows)}</ul>", items


@begun_list
def ruby_that_the_examples_lack(dice, new):
    items = [{"name": "".join(dice.sample("花空風月川海", 3)), "price": dice.price()} for _ in range(5)]
    ruby = "<ruby>{}<rp>(</rp><rt>よみ</rt><rp>)</rp></ruby>".format
    names = ("".join(map(ruby, item["name"])) if new else item["name"] for item in items)
    return "".join(f"<p><a>{n}</a> <b>{i['price']}</b></p>" for n, i in zip(names, items, strict=True)), items


@begun_list
def one_record_under_each_of_the_first_headings(dice, new):
    groups = [(f"May {day}, 2031", dice.items(*(1, 1) if day < 4 and not new else (2, 3))) for day in range(1, 7)]
    row = "<li><a>{name}</a> <b>{price}</b></li>"
    html = "".join(f"<h3>{day}</h3><ul>{each(row, items)}</ul>" for day, items in groups)
    return html, [{"day": day} | item for day, items in groups for item in items]


@begun_list
def list_continued_in_a_table_without_a_header(dice, new):
    first, second, row = dice.items(4), dice.items(), "<tr><td>{name}</td><td>{price}</td></tr>"
    header = "<tr><th>Item</th><th>Cost</th></tr>"
    return f"<table>{header}{each(row, first)}</table><table>{each(row, second)}</table>", first + second


@begun_list
def menu_in_the_markup_of_the_records(dice, new):
    items = [{"number": f"31-{dice.randint(1000, 9999)}", "name": dice.person()} for _ in range(7)]
    menu = "<ul><li><a href='/'>Start</a></li><li><a href='/rules'>Rules</a></li></ul>"
    return f"{menu}<ul>{each('<li>{number} <a href=/f/{number}.pdf>{name}</a></li>', items)}</ul>", items


@begun_list
def dash_inside_later_names(dice, new):
    names = [dice.person() + " - Annex" * (n > 2 and n % 2) for n in range(8)]
    items = [{"name": name, "code": f"K{dice.randint(100, 999)}/{dice.randint(10, 99)}"} for name in names]
    return f"<ul>{each('<li>{name} - {code}</li>', items)}</ul>", items


@begun_list
def two_links_of_which_one_is_wanted(dice, new):
    items = [{"name": dice.person(), "n": dice.randint(1000, 9999)} for _ in range(6)]
    row = "<li><b>{name}</b> <a href='/get?id={n}1'>Ruling {n}</a> | <a href='/get?id={n}2'>Notes on {name}</a></li>"
    return f"<ul>{each(row, items)}</ul>", [{"name": i["name"], "link": f"/get?id={i['n']}1"} for i in items]


@site
def state_as_a_quoted_string(dice, new):
    record = {"name": dice.name(), "sku": f"K{dice.randint(1000, 9999)}"}
    state = json.dumps(json.dumps({"item": {"sku": record["sku"]}}))
    return f"<h1>{record['name']}</h1><script>var a = 1; window['APP'] = JSON.parse({state});</script>", [record]


@site
def list_that_a_script_assigns(dice, new):
    items = dice.items()
    rows = each("{{name: '{name}', cost: '{price}', stock: undefined}},", items)
    return (
        f"<h1>Goods</h1><div class=grid></div><script>let n = 0;\nconst goods = [{rows}];\ndraw(goods)</script>",
        items,
    )


@site
def empty_price_before_a_paragraph(dice, new):
    [record] = dice.items(1, 1)
    price = "" if new else record["price"]
    html = f"<h1>{record['name']}</h1><p>Price: <b class=price>{price}</b></p><p>{dice.sentence()}</p>"
    return html, [{"name": record["name"]} if new else record]


def page_of(name, number, *, new):
    dice = Dice(f"{name}/{number}")
    main, records = SITES[name](dice, new)
    head, _, main = main.rpartition("<!--body-->")
    others = each('<li><a href="/p/1">{name}</a> <span class="price">{price}</span></li>', dice.items(2, 4))
    html = (
        f'<!doctype html><html><head>{head or "<title>Example shop</title>"}</head><body><nav><a href="/">Home</a> '
        f'<a href="/help">Help</a></nav><main>{main}</main><aside><h3>Also viewed</h3><ul>{others}</ul></aside>'
        "<footer><p>Example shop</p></footer>"
    )
    return Page(html, f"https://shop.example/{number}", f"{number}.html"), tuple(map(record_from, records))
