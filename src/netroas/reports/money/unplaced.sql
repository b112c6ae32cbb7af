-- The sales that no ad has, by what could still place them: the trackings that a further rule
-- would be asked about, and the age of the nearest lead with a campaign, which is past the window.
with sales as (
    select
        figures.ref, figures.payment_id, figures.orders, figures.net_revenue, figures.tracking_key,
        own.day, own.sold_at, own.is_date_only, own.kind, own.order_source,
        own.product, own.affiliate,
        coalesce(own.customer, own.pseudonym) as customer,
        coalesce(
            case when trackings.is_blank is not false then own.parent_key end, own.tracking_key, 0
        ) as ruled_key
    from silver.selected_sales($first_day, $last_day, $filters) as figures
    inner join silver.known_sales as own
        on figures.ref = own.ref and figures.payment_id = own.payment_id
    left join silver.trackings as trackings on own.tracking_key = trackings.tracking_key
    where
        figures.campaign_key is null and figures.account is null
        and figures.status not in ('pending', 'failed')
        and own.day between cast($first_day as date) and cast($last_day as date)
),

-- Only the first rule that fits is heard.
ruled as (
    select distinct ref, payment_id
    from sales
    inner join silver.rule_fits as fits on sales.ruled_key = fits.tracking_key
    where
        day between since and until
        and coalesce(coalesce(sales.product, '') ~ fits.product, true)
        and coalesce(coalesce(sales.affiliate, '') ~ fits.affiliate, true)
),

sign_ups as (
    select
        ref, payment_id, leads.tracking_key, leads.rule,
        found.campaign_key is not null or found.account is not null as has_campaign,
        case
            when sales.is_date_only or leads.is_date_only then (sales.day - leads.day) * 86400.0
            else control.seconds(sold_at) - control.seconds(leads.created_at)
        end as age
    from sales
    inner join silver.known_leads as leads using (customer)
    inner join silver.known_attributions as found on leads.origin_key = found.origin_key
    where kind != 'renewal' and (customer like '%@%' or leads.source = order_source)
),

of_leads as (
    select
        ref,
        payment_id,
        string_agg(cast(tracking_key as text), ' ' order by tracking_key)
        filter (where age <= $lead_window and rule is null) as lead_keys,
        min(age) filter (where has_campaign) as age
    from sign_ups
    where age >= 0
    group by ref, payment_id
)

select
    sales.tracking_key,
    case when ruled.ref is null then ruled_key end as ruled_key,
    lead_keys,
    cast(ceil(max(age) / 86400.0) as integer) as lead_days,
    cast(sum(orders) as bigint) as orders,
    coalesce(sum(net_revenue), 0) as net_revenue
from sales
left join ruled on sales.ref = ruled.ref and sales.payment_id = ruled.payment_id
left join of_leads on sales.ref = of_leads.ref and sales.payment_id = of_leads.payment_id
group by 1, 2, 3, age is null;
