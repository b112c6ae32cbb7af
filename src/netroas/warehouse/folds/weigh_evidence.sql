-- Finds the sales from `first_day` to `last_day` that are to be placed by other evidence than now.
-- A campaign comes from the first of these that has one: an overriding rule, the order's own
-- tracking, its parent's, a rule, its customer's lead. With none, the best bare channel stands.
drop table if exists origins;
create temp table origins as
select
    origin_key,
    known.campaign_key is not null or known.account is not null as has_campaign,
    trackings.is_blank,
    known.channel
from silver.known_attributions as known
inner join silver.trackings as trackings on known.origin_key = trackings.tracking_key;
analyze origins;

drop table if exists fits;
create temp table fits as select * from silver.rule_fits;
analyze fits;

drop table if exists doubtful;
create temp table doubtful as
select
    ref, payment_id, order_source, sales.tracking_key, parent_key, sales.origin_key, evidence, day,
    sold_at, is_date_only, kind, product, affiliate,
    coalesce(customer, pseudonym) as customer,
    coalesce(
        case when own.is_blank is not false then parent_key end, sales.tracking_key, 0
    ) as ruled_key
from silver.sales as sales
left join origins as own on sales.tracking_key = own.origin_key
where
    known_until = 2147483647 and day between cast($first_day as date) and cast($last_day as date)
    and ($has_more or parent_key is not null or sales.origin_key is not null)
    and (own.has_campaign is not true or sales.origin_key is not null or $has_overrides);
analyze doubtful;

drop table if exists changed;
create temp table changed as
with ruled as (
    select distinct on (ref, payment_id) ref, payment_id, fits.origin_key, is_override, names_ad
    from doubtful
    inner join fits on doubtful.ruled_key = fits.tracking_key
    where
        day between since and until
        and coalesce(coalesce(doubtful.product, '') ~ fits.product, true)
        and coalesce(coalesce(doubtful.affiliate, '') ~ fits.affiliate, true)
    order by ref asc, payment_id asc, is_override desc, rule asc
),

offered as (
    select ref, payment_id, tracking_key as origin_key, null as evidence, 1 as rank, 0 as lateness
    from doubtful
    union all
    select ref, payment_id, parent_key, 'parent', 2, 0 from doubtful
    union all
    select ref, payment_id, origin_key, 'rule', case when is_override then 0 else 3 end, 0
    from ruled
    inner join origins using (origin_key)
    where has_campaign or not names_ad
    union all
    select
        ref, payment_id, leads.origin_key, 'lead', 4,
        control.seconds(leads.created_at) * case when $picks_last then -1 else 1 end
    from doubtful
    inner join silver.known_leads as leads using (customer)
    where
        kind != 'renewal'
        and (customer like '%@%' or leads.source = order_source)
        and case
            when doubtful.is_date_only or leads.is_date_only
                then doubtful.day - leads.day between 0 and $lead_window / 86400.0
            else
                control.seconds(sold_at) - control.seconds(leads.created_at)
                between 0 and $lead_window
        end
),

chosen as (
    select distinct on (ref, payment_id) ref, payment_id, origin_key, evidence
    from offered
    inner join origins using (origin_key)
    where rank < 4 or has_campaign or channel is not null
    order by
        ref asc, payment_id asc, rank = 0 desc, has_campaign desc,
        case
            when has_campaign then rank when rank = 3 then 0
            when rank = 4 or is_blank then rank + 5 else rank
        end asc,
        lateness asc, origin_key asc
)

select
    ref, payment_id, chosen.evidence,
    case when chosen.evidence is not null then chosen.origin_key end as origin_key
from doubtful
left join chosen using (ref, payment_id)
where
    chosen.evidence is distinct from doubtful.evidence
    or (chosen.evidence is not null and chosen.origin_key != doubtful.origin_key);
analyze changed;
