import { loadTokenizer } from "../../../src/conversation/tokenizer.ts";
import { PLAIN_TEXT } from "../../../src/core/file-text.ts";
import { type Repo, repoOf } from "../../../src/repo/snapshot.ts";
import type { Query } from "../../../src/strategies/search/search.ts";

export const { count } = await loadTokenizer("o200k_base");

export const repoFrom = (files: Record<string, string>): Repo =>
  repoOf(Object.entries(files).map(([path, text]) => ({ path, text, format: PLAIN_TEXT })));

export const queryFor = (task: string, more: Partial<Query> = {}): Query => ({
  task,
  recent: [],
  budgetTokens: 2000,
  count,
  skip: new Set(),
  ...more,
});

export const SHOP_FILES = {
  "shop/settings.py": `"""Values that operators may change."""

VAT_PERCENT = 21
FREE_SHIPPING_CENTS = 5000
PAGE_SIZE = 20
WAREHOUSE_URL = "https://warehouse.example/stock"
`,
  "shop/money.py": `from decimal import Decimal


def percent_of(cents, percent):
    return cents * percent // 100


def format_cents(cents):
    return f"{Decimal(cents) / 100:.2f} EUR"
`,
  "shop/cart.py": `import json

from shop import settings
from shop.money import percent_of as share


class Cart:
    """Lines that a customer means to buy."""

    def __init__(self):
        self.lines = []

    def subtotal(self):
        return sum(count * price for count, price in self.lines)

    def gross_total(self):
        return self.subtotal() + share(self.subtotal(), settings.VAT_PERCENT)

    def dump(self):
        return json.dumps({"lines": self.lines, "version": 2}, sort_keys=True)
`,
  "shop/stock.py": `def fetch_stock(client, sku):
    return client.request(sku)["available"]


def reserve(client, sku):
    return client.submit({"reserve": sku})
`,
  "shop/aio.py": `async def fetch_stock_async(client, sku):
    return (await client.request(sku))["available"]


async def close_session(session):
    await session.aclose()
`,
  "shop/invoice.py": `from .money import format_cents


def invoice_footer(cart):
    return "Amount due: " + format_cents(cart.gross_total())


def postal_address(customer):
    return ", ".join([customer.street, customer.city])
`,
  "tests/test_invoice.py": `from shop.invoice import postal_address


def test_postal_address_has_street_and_city(customer):
    assert postal_address(customer) == "Main Street, Springfield"
`,
  "docs/invoices.md": "# Invoices\n\nThe postal address on an invoice has the street and the city.\n",
};

export const shop = repoFrom(SHOP_FILES);
