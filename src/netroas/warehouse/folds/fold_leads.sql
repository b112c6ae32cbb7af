-- A row per sign-up of the customers in `touched_leads`. The latest tracking that was told holds.
drop table if exists fits;
create temp table fits as
select * from silver.rule_fits where product is null and affiliate is null;
analyze fits;

drop table if exists folded_leads;
create temp table folded_leads as
with sign_ups as (
    select
        source,
        customer,
        created_at,
        cast(created_at at time zone $zone as date) as day,
        bool_and(coalesce(is_date_only, false)) as is_date_only,
        any_value(tracking_key order by record_id desc) as tracking_key
    from silver.lead_versions
    where
        replaced_in is null and run_id not in (select id from control.withdrawn_runs)
        and customer in (select customer from touched_leads)
    group by source, customer, created_at
),

ruled as (
    select distinct on (days.tracking_key, day)
        days.tracking_key, day, rule, origin_key, is_override
    from (select distinct coalesce(tracking_key, 0) as tracking_key, day from sign_ups) as days
    inner join fits on days.tracking_key = fits.tracking_key and day between since and until
    order by days.tracking_key asc, day asc, is_override desc, rule asc
)

select
    sign_ups.*,
    ruled.rule,
    ruled.origin_key as rule_key,
    ruled.is_override,
    -- An e-mail address or a pseudonym holds across sources, any other identifier within its own.
    row_number() over (
        partition by customer, sign_ups.day, case when customer not like '%@%' then source end
        order by
            trackings.is_blank is not false, trackings.names_campaign is not true,
            created_at, source
    ) = 1 as is_counted
from sign_ups
left join ruled
    on coalesce(sign_ups.tracking_key, 0) = ruled.tracking_key and sign_ups.day = ruled.day
left join silver.trackings as trackings on sign_ups.tracking_key = trackings.tracking_key;
analyze folded_leads;
