-- The selected payments that could still change at `now`, summed with their like.
with seen as (
    select
        timelines.*,
        case cast($by as text)
            when 'campaign' then sales.campaign_key
            when 'adset' then sales.adset_key
            when 'ad' then sales.ad_key
            when 'channel' then sales.channel
            else cast(sales.day as text)
        end as row_key,
        least(timelines.known, $now) as until
    from silver.selected($first_day, $last_day, $filters) as sales
    inner join timelines using (ref, payment_id)
    where sales.is_sale and timelines.started <= $now
),

staged as (
    select
        *,
        case
            when coalesce(paid > until, true)
                and coalesce(least(failed, order_paid, replaced) > until, true) then 'pending'
            when coalesce(paid > until, true) then null
            when coalesce(least(refunded, charged_back, disputed) > until, true) then 'paid'
            when disputed <= until and coalesce(least(charged_back, undisputed) > until, true)
                then 'disputed'
        end as stage,
        amount - case
            when last_refunded <= until then refunds
            when refunded <= until then first_refund
            else 0
        end as at_stake
    from seen
),

aged as (
    select
        *,
        until
        - case stage when 'pending' then started when 'paid' then paid else disputed end as age
    from staged
    where stage is not null and at_stake > 0
)

select
    coalesce(row_key, '') as row_key,
    is_renewal,
    stage,
    campaign,
    (cast($periods as integer[]))[
        cast(least(floor(($now - started) / cast(604800 as double precision)), 52) as integer) + 1
    ] as period,
    band,
    method,
    case when stage = 'pending' then weekday else 0 end as weekday,
    floor(sqrt(cast(age as double precision) / $first_step)) as age_group,
    count(*) as count,
    cast(sum(age) as double precision) as ages,
    cast(sum(at_stake) as double precision) as amount,
    cast(sum(cast(at_stake as numeric(19, 0)) * at_stake) as double precision) as squares
from aged
where age < $horizon
group by 1, 2, 3, 4, 5, 6, 7, 8, 9
order by 1, 2, 3, 4, 5, 6, 7, 8, 9;
