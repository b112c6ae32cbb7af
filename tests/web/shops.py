"""The small shop that the web tests look at."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from netroas.support import clock

TOKEN = "a-long-token-ção-0123456789"
# A stranger chose this name.
MARKUP = "<img src=x onerror=alert(1)></template>'&"

SPEND = f"""
    day,channel,campaign_id,campaign,adset_id,adset,ad_id,ad,spend,platform_revenue
    2026-03-01,meta,1,Course,11,Cold,111,Video,300.00,3000.00
    2026-03-02,meta,1,Course,12,Warm,121,Photo,100.00,500.00
    2026-03-02,meta,2,{MARKUP}{"Long_name_" * 12},21,All,211,Text,1000.00,0.00
"""
SALES = """
    payment_id,status,amount,fee,created_at,customer,campaign_id,adset_id,ad_id
    p/1,paid,600.00,30.00,2026-03-01 10:00,ana@example.com,1,11,111
    p2,paid,300.00,15.00,2026-03-02 10:00,bia@example.com,1,12,121
    p3,refunded,200.00,0.00,2026-03-02 11:00,caio@example.com,1,12,121
    p4,pending,150.00,,2026-03-02 12:00,duda@example.com,1,12,121
    p5,paid,50.00,0.00,2026-03-02 13:00,ana@example.com,,,
"""


def stocked(shop):
    shop.load(SPEND)
    shop.load(SALES)
    return shop


def days_ago(days):
    return clock.today(ZoneInfo("America/Sao_Paulo")) - timedelta(days=days)
