"""What a page says where a message is written for the terminal: it has no flags and no commands.

A reworded message has its own entry in the catalogue. A test finds the flags that are left.
"""

from functools import lru_cache

_INSTEAD = {
    # A library's own words, which are English.
    " ({detail})": "",
    # Questions about a file, which its preview asks.
    "Name another with --source.": "Choose another source.",
    "Name one with --source.": "Choose one.",
    "load the rest with --skip-bad-rows.": "choose to load the rest.",
    "Use --replace to drop that spend, --keep to keep it, or another --source.": (
        "Replace that spend, keep it, or choose another source."
    ),
    "its own --source. If it corrects them, use --replace.": (
        "its own source. If it corrects them, replace them."
    ),
    "with the other's --source.": "into the other's source.",
    "import with --from and --to.": "import the file again, with its first and last day.",
    "payment_id, status and amount with --column.": "payment_id, status and amount under Columns.",
    'add --column amount="HEADER".': "name it as amount under Columns.",
    'add --column created_at="HEADER".': "name it as created_at under Columns.",
    'add --column fee="HEADER".': "name it as fee under Columns.",
    'with --column quantity="{column}".': "and name that column as quantity under Columns.",
    'name it with --column {field}="HEADER".': "name it as {field} under Columns.",
    '--column {field}="{name}" does not fit': 'The column "{name}", given as {field}, does not fit',
    'with --column FIELD="HEADER".': "under Columns.",
    'with --column fee="HEADER", or commission or refunded_amount.': (
        "as fee, commission or refunded_amount under Columns."
    ),
    'State them with --from and --to, name the column of days with --column day="HEADER"': (
        "State its first and last day, name the column of days as day under Columns"
    ),
    "--column knows no field": "There is no field",
    "name its encoding with --encoding.": "name its encoding.",
    "add --layout leads.": "choose the layout of sign-ups.",
    "--layout takes only leads.": "Only the layout of sign-ups can be chosen.",
    "--from must not be after --to": "The first day must not be after the last",
    "Check the dates, and --from and --to.": "Check its dates, and the days that you stated.",
    "Add --locale pt-BR (1.234,56 and day first) or --locale en-US (1,234.56 and month first).": (
        "Choose how it spells numbers and dates."
    ),
    # Reports.
    "--from {first} is after --to {last}.": "The first day, {first}, is after the last, {last}.",
    "Give --period, or --from and --to,": "Choose a period, or a first and last day,",
    "--horizon takes 1 to": "The horizon is 1 to",
    "--to is in the future. To look further ahead, use --horizon.": (
        "The last day is in the future."
    ),
    "A shorter --horizon": "A shorter horizon",
    "Use --format csv.": "Download it as CSV.",
    # Settings, which have their own pages.
    "Put it in the environment or in {file}.": "Give it in Settings, or in .env.",
    'With lead_window = "{days}d" under [attribution],': "With {days} days for leads, in Settings,",
    "has enabled = false in netroas.toml.": "is paused.",
    "Set app_secret_env to the secret of the token's app.": "Give the app's secret too.",
    # Commands.
    "`netroas check` shows why.": "The checks in Sources show why.",
    "See `netroas trace {id}`.": "Look up the payment {id} in Changes.",
    "Run `netroas replay`.": "Any change of the costs sums them again.",
    ", and `netroas replay` cannot mend that.": ".",
    " `netroas status --runs 20` lists them.": "",
    "`netroas source {type}` prints the block to add to netroas.toml; then run `netroas sync`.": (
        "Connect one in Sources."
    ),
    "Try `netroas import`.": "Send less at once.",
    " Start a project with `netroas init`, or point to one with --project.": "",
}


@lru_cache(maxsize=4096)
def for_pages(text: str) -> str:
    for terminal, page in _INSTEAD.items():
        text = text.replace(terminal, page)
    return text
