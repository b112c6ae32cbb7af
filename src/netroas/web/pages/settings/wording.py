"""The settings in people's words. A key that has none here goes by its `label`."""

from decimal import Decimal

from babel.numbers import format_decimal

from netroas.settings.alerts import FIGURES
from netroas.settings.document import Table
from netroas.settings.forms import Field
from netroas.support.display import SHARES, current_locale, label, spell
from netroas.support.translation import t
from netroas.web.pages import spelling

_PLATFORMS = {
    "meta_ads": "Meta Ads",
    "google_ads": "Google Ads",
    "tiktok_ads": "TikTok Ads",
    "mercado_pago": "Mercado Pago",
    "pagarme": "Pagar.me",
    "ga4": "Google Analytics",
    "search_console": "Search Console",
    "exchange_rates": "Banco Central (PTAX)",
    "sheet": "Google Sheets",
    "ntfy": "ntfy",
    "perfect_pay": "Perfect Pay",
    "order_api": "API (UTMify)",
    "email": "E-mail",
}


def platform(code: str) -> str:
    return _PLATFORMS.get(code) or label(code)


def period(code: str) -> str:
    return {"7d": t("7 days"), "30d": t("30 days")}.get(code) or label(code)


def choices(field: Field) -> dict[str, str]:
    names = {"first": t("first one"), "last": t("last one")}
    return {choice: names.get(choice) or label(choice) for choice in field.choices}


def exact(number: Decimal) -> str:
    return format_decimal(number, "#,##0.00", current_locale(), decimal_quantization=False)


def of_value(field: Field, entry: Table, options: object) -> str:
    """A value in a list of entries."""
    value, (text, *_) = entry[field.key], field.shown(entry)
    match field.kind:
        case "pairs":
            return ", ".join(f"{key} = {wanted}" for key, wanted in value.items())
        case "conditions":
            texts = field.shown(entry)
            parts = zip(texts[::3], texts[1::3], texts[2::3], strict=True)
            return "; ".join(f"{figures()[name]} {sign} {number}" for name, sign, number in parts)
        case "percent":
            return f"{text}%"
        case "number":
            return exact(Decimal(value))
        case "day":
            return spelling.day(text)
        case "flag":
            return spell(value)
        case "choice":
            return choices(field)[text]
    return str(options.get(text, text)) if isinstance(options, dict) else text


def figures() -> dict[str, str]:
    """Those that a condition may ask for."""
    names = {field: f"{label(field)} (%)" if field in SHARES else label(field) for field in FIGURES}
    return dict(sorted(names.items(), key=lambda pair: pair[1].casefold()))


def signs() -> dict[str, str]:
    return {
        ">": t("over"),
        ">=": t("at least"),
        "=": t("equal to"),
        "<=": t("at most"),
        "<": t("under"),
    }


def of_topic(topic: str) -> tuple[str, str]:
    """The title of a list or a form, and what it is for."""
    title, text = {
        "costs.sales_tax": (t("Tax on sales"), t("A share of net revenue, such as the Simples.")),
        "costs.ad_tax": (
            t("Tax on ads"),
            t("The share of the ad invoice that is tax, which the ad panel leaves out."),
        ),
        "costs.product": (t("Product costs"), t("What the goods of a paid order cost you.")),
        "costs.shipping": (
            t("Shipping"),
            t("What delivering a paid order costs you, where the order does not say."),
        ),
        "costs.fee": (t("Gateway fees"), t("For the payments that come with no fee.")),
        "costs.expense": (
            t("Expenses"),
            t(
                "Such as an agency, tools or salaries. They belong to no campaign, and show in "
                "Finance."
            ),
        ),
        "attribution.rule": (
            t("Attribution rules"),
            t("A rule places sales whose link was broken. The first that fits wins."),
        ),
        "alerts.rule": (t("Alert rules"), t("Each tells you once a day while it holds.")),
        "telegram": (
            "",
            t(
                "Send /newbot to @BotFather, which gives the token. Then send your bot a message. "
                "@userinfobot tells your chat's id."
            ),
        ),
        "slack": ("", t("At api.slack.com/apps, create an app, and add an Incoming Webhook.")),
        "ntfy": (
            "",
            t(
                "Install the ntfy app on your phone, and subscribe to a topic. Whoever knows its "
                "name can read it, so choose one that nobody would guess."
            ),
        ),
        "email": ("", t("Sent from your own mailbox. Gmail needs an app password.")),
    }.get(topic, ("", ""))
    return title or platform(topic.rpartition(".")[2]), text


def of_field(topic: str, field: Field) -> tuple[str, str]:
    """Its name, and a hint."""
    words = _of_sources() | _of_others()
    name, hint = words.get(f"{topic}.{field.key}") or words.get(field.key, ("", ""))
    return name or label(field.name), hint


def _of_sources() -> dict[str, tuple[str, str]]:
    ad_account = t("Ad account"), t("Leave it empty to choose from a list.")
    lengths = t("Like 3d, 12h or 30m.")
    return {
        "name": ("", t("Exports of the same account go into the source of this name.")),
        **{f"{each}_ads.account": ad_account for each in ("meta", "google", "tiktok")},
        "kiwify.account": ("account_id", ""),
        "shopify.account": (t("Shop"), t("As in my-shop.myshopify.com.")),
        "ga4.account": (t("Property id"), t("Not the G- id of a data stream.")),
        "search_console.account": (t("Site"), t("Like example.com or https://example.com/.")),
        "account": ("", t("Only for an affiliate or a co-producer: who you are on the platform.")),
        "webhook_secret_env": (t("Webhook secret"), ""),
        "token_env": (t("Access token"), ""),
        **{f"{each}.token_env": (t("API key"), "") for each in ("stripe", "pagarme", "asaas")},
        "client_id_env": ("Client ID", ""),
        "client_secret_env": ("Client secret", ""),
        "refresh_token_env": ("Refresh token", ""),
        "developer_token_env": ("Developer token", t("Only if Google asks for one.")),
        "app_secret_env": (t("App secret"), t("Only if the app has “Require App Secret” on.")),
        "tiktok_ads.app_secret_env": (t("App secret"), t("Only to list your ad accounts.")),
        "app_id": (t("App id"), t("Only to list your ad accounts.")),
        "key_file": (
            t("Service account's key"),
            t("The JSON file. With it, no client or refresh token is needed."),
        ),
        "login_customer": (t("Manager account"), t("If your access is through one.")),
        "url": (t("The sheet's address"), ""),
        "tab": (t("Tab"), t("Only with credentials. By default, the one in the address.")),
        "since": (t("Load from"), t("If empty, the last 90 days.")),
        "orders_from": (
            t("Pays the orders of"),
            t("The shop whose sales these are too, so that each counts once."),
        ),
        "lookback": (t("Each sync reads again"), lengths),
        "today_every": (t("Read today's spend every"), t("Like 15m. 0s is never.")),
        "sweep": (t("Once a day, read again"), lengths),
        "final_after": (t("A day is final after"), lengths),
        "stale_after": (t("Warn if nothing is new for"), lengths),
        "schedule": (t("Schedule"), t("A cron line. 0 * * * * is every hour.")),
        "locale": (t("Numbers and dates"), ""),
        "columns": ("", t("A field of netroas, and the heading that it has in the sheet.")),
        "api_version": (t("API version"), ""),
    }


def _of_others() -> dict[str, tuple[str, str]]:
    takes_over = t("From"), t("If empty, always. A later entry takes over from its day.")
    everything = t("If empty, all of them.")
    return {
        "language": (t("Language"), ""),
        "timezone": (t("Time zone"), ""),
        ".timezone": (t("Time zone"), t("Sales fall on the days of this zone.")),
        ".currency": ("", t("Other currencies are converted into this one.")),
        "public_address": (t("This server's public address"), "https://shop.example.com"),
        "rate": (t("Percentage"), ""),
        **{
            f"costs.{each}.since": takes_over
            for each in ("sales_tax", "ad_tax", "product", "shipping", "fee")
        },
        "costs.ad_tax.channel": ("", everything),
        "costs.ad_tax.source": ("", t("Instead of a channel, for one ad account.")),
        "costs.product.product": ("", t("If empty, every product with no cost of its own.")),
        "costs.product.sku": ("", t("Instead of a product. A SKU's cost wins over its product's.")),
        "per_unit": (t("Cost per unit"), t("Times the quantity.")),
        "per_order": (t("Cost per order"), ""),
        "costs.product.per_order": (t("Cost per order"), t("Once in each order that holds it.")),
        "costs.shipping.product": ("", everything),
        **{
            f"costs.{key}": ("", everything)
            for key in ("shipping.source", "fee.source", "fee.method")
        },
        "fixed": (t("Plus, for each payment"), ""),
        "costs.expense.name": ("", t("A later entry of the same name takes over from its day.")),
        "per_month": (t("Amount per month"), t("Spread evenly over each month's days.")),
        "costs.expense.since": (t("First day"), ""),
        "costs.expense.amount": (t("Or an amount paid once"), ""),
        "costs.expense.day": (t("On the day"), ""),
        "rates.day": (t("From"), t("It holds until the next rate's day.")),
        "worth": (t("What one unit is worth"), t("In the project's currency.")),
        "attribution.rule.when": (
            t("When the sale has"),
            t("All must fit. * stands for any text."),
        ),
        "attribution.rule.channel": ("", t("Alone, for sales that no ad brought.")),
        "attribution.rule.adset": ("", t("Its name or id")),
        "attribution.rule.ad": ("", t("Its name or id")),
        "attribution.rule.since": (t("First day"), ""),
        "until": (t("Last day"), ""),
        "override": (t("Even if the sale's own link names a campaign"), ""),
        "lead_window": (t("A lead places its buyer's sales for"), t("Like 3d, 12h or 30m.")),
        "lead_pick": (t("Among several leads, take the"), ""),
        "digest": (t("Send yesterday's summary at"), t("Like 08:00. If empty, none is sent.")),
        "alerts.sales": (t("Tell me of each live sale, refund and chargeback"), ""),
        "alerts.rule.name": ("", ""),
        "by": (t("For each"), t("If empty, the total.")),
        "alerts.rule.when": (t("Conditions"), t("All must hold.")),
        "bot_token": (t("The bot's token"), ""),
        "chat_id": (t("The chat's id"), ""),
        "webhook": (t("The webhook's address"), ""),
        "topic": (t("Topic"), ""),
        "server": (t("Server"), ""),
        "recipient": (t("Send to"), ""),
        "sender": (t("Send from"), ""),
        "smtp_server": (t("SMTP server"), t("Like smtp.gmail.com.")),
        "port": (t("Port"), ""),
        "user": (t("User"), t("If empty, the sender's address.")),
        "password": (t("Password"), ""),
    }
