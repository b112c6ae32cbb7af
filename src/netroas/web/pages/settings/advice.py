"""What would make a project's profit truer."""

from msgspec import Struct

from netroas.commands import Result
from netroas.reports.money.tracking import without_advice
from netroas.settings.models import Costs
from netroas.web.pages.settings.editor import Editor

# By where each is pasted. A test holds them to docs/attribution.md.
UTM_TEMPLATES = {
    "meta_ads": (
        "utm_source=fb&utm_campaign={{campaign.name}}|{{campaign.id}}"
        "&utm_medium={{adset.name}}|{{adset.id}}&utm_content={{ad.name}}|{{ad.id}}"
    ),
    "google_ads": (
        "utm_source=google&utm_campaign={campaignid}&utm_medium=cpc"
        "&utm_term={adgroupid}&utm_content={creative}"
    ),
    "tiktok_ads": (
        "utm_source=tiktok&utm_campaign=__CAMPAIGN_NAME__|__CAMPAIGN_ID__"
        "&utm_medium=__AID_NAME__|__AID__&utm_content=__CID_NAME__|__CID__"
    ),
}


class Advice(Struct):
    report: Result
    unplaced: Result
    has_costs: bool
    utm_templates: dict[str, str]

    @property
    def has_spend(self) -> bool:
        return bool(self.report["total"]["spend"] != 0)

    @property
    def has_sales(self) -> bool:
        return any(self.report["total"][field] != 0 for field in ("gross_revenue", "pending"))

    @property
    def lacks_rates(self) -> bool:
        return any(warning["code"] == "missing_rate" for warning in self.report["warnings"])


def advice(editor: Editor) -> Advice:
    return Advice(
        report=editor.page.report("roas", "channel"),
        unplaced=editor.page.report_built("tracking", "reason", without_advice)["total"],
        has_costs=editor.admin.config.costs != Costs(),
        utm_templates=UTM_TEMPLATES,
    )
