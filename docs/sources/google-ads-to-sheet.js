// A Google Ads script. sheet.md says how to set it up.
const SHEET_URL = "https://docs.google.com/spreadsheets/d/SHEET_ID/edit";
const DAYS = 60;
const HEADER = [
  "day", "channel", "campaign_id", "campaign", "currency", "spend",
  "impressions", "clicks", "platform_purchases", "platform_revenue",
];

function main() {
  const account = AdsApp.currentAccount();
  const daysAgo = (days) =>
    Utilities.formatDate(new Date(Date.now() - days * 864e5), account.getTimeZone(), "yyyy-MM-dd");
  const found = AdsApp.search(`
    SELECT segments.date, campaign.id, campaign.name, metrics.cost_micros, metrics.impressions,
      metrics.clicks, metrics.conversions, metrics.conversions_value
    FROM campaign
    WHERE segments.date BETWEEN '${daysAgo(DAYS)}' AND '${daysAgo(0)}'
    ORDER BY segments.date, campaign.id`);

  const decimal = (value) => Number(value || 0).toFixed(6);
  const rows = [HEADER];
  while (found.hasNext()) {
    const { segments, campaign, metrics } = found.next();
    const cells = [
      segments.date, "google", campaign.id, campaign.name, account.getCurrencyCode(),
      decimal(metrics.costMicros / 1e6), metrics.impressions || 0, metrics.clicks || 0,
      decimal(metrics.conversions), decimal(metrics.conversionsValue),
    ];
    // The apostrophe keeps a cell as text: no formula runs, and no locale respells a number.
    rows.push(cells.map((cell) => `'${cell}`));
  }

  // One write covers the old rows too, so that a sync never finds the tab half filled.
  const tab = SpreadsheetApp.openByUrl(SHEET_URL).getSheets()[0];
  const oldRows = tab.getLastRow();
  while (rows.length < oldRows) rows.push(HEADER.map(() => ""));
  tab.getRange(1, 1, rows.length, HEADER.length).setValues(rows);
}
