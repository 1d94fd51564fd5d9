"""The changes that the invented shop's site can go through."""

import re

from benchmarks import shop
from tests.small_shop import SmallShop


class ChangingShop(SmallShop):
    def edit(self, change, paths="/(list|item)/"):
        for path, (status, headers, body) in list(self.routes.items()):
            if re.match(paths, path):
                self.routes[path] = status, headers, change(body)

    def drop(self, number):
        self.edit(lambda html: html.replace(shop.list_rows(range(number, number + 1)), ""))

    def reprice(self, number, price):
        self.edit(lambda html: html.replace(f">{shop.product(number)['price'][0]}<", f">{price}<"))

    def redesign(self):
        """The same goods in other markup."""
        self.edit(redesigned)


def redesigned(html):
    for old, new in [
        (r"<ul class='goods'>(.*)</ul>", r"<table class='grid'>\1</table>"),
        (r"<li class='item'><a[^>]*>Brand</a><h3>(.*?)</h3><span class='price'>(.*?)</span></li>",
         r"<tr><td><em>\2</em></td><td>\1</td></tr>"),
        (r"<div class='pager'>(.*)</div>", r"<nav>\1</nav>"),
        (r"<article class='product'><h1>(.*?)</h1><div class='buy'><b>(.*?)</b></div>.*?<dd>(.*?)</dd>.*?<dd>(.*?)</dd>"
         r"</dl>(.*)</article>",
         r"<div id='sheet'>\5<p>By <u>\4</u></p><p><tt>\3</tt></p><h2>\1</h2><p>Only <em>\2</em></p></div>"),
    ]:  # fmt: skip
        html = re.sub(old, new, html)
    return html
