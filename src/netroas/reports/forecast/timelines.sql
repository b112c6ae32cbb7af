-- A row per payment of the whole shop, with when each thing happened to it, in seconds since 1970.
-- These are the times of the events, never of the loads, so one file can tell a year's history.
-- Money is in whole cents, whose sums are the same in any order and on either engine.

-- Tables, so that the planner knows whether they are a few or nearly all.
drop table if exists eventful;
create temp table eventful as
select ref from silver.known_sales
where refunds + chargebacks > 0 or (gross_revenue > 0 and paid_at is null)
union all
select ref from silver.sale_versions
where status = 'disputed'
union all
select alias_ref from silver.sale_versions
where status = 'disputed' and alias_ref is not null;
analyze eventful;

-- Numbers group faster than texts. An order that is here by chance has no other attempt to meet.
drop table if exists retried;
create temp table retried as
select control.scatter(order_id) as scatter from silver.known_sales
group by 1
having count(*) > 1;
analyze retried;

drop table if exists timelines;
create temp table timelines as
with loads as (
    select
        source,
        run_id,
        max(greatest(created_at, updated_at, paid_at, refunded_at, charged_back_at)) as last_at,
        min(updated_at) as first_update,
        max(updated_at) as last_update
    from silver.live_sale_versions
    where payment_id is not null
    group by source, run_id
),

stamps as (
    select
        source,
        max(last_at) as last_at,
        -- One update time for all is the time of the export, and tells nothing of any payment.
        case when min(first_update) = max(last_update) then min(first_update) end as exported_at
    from loads
    group by source
),

-- Up to when each day's sales were followed. A file tells of all up to its last timestamp, and
-- of nothing after.
windows as (
    select
        windows.source,
        windows.first_day,
        windows.last_day,
        max(case
            when runs.kind = 'sync' then windows.read_at
            when runs.kind = 'webhook' then stamps.last_at
            else greatest(loads.last_at, least(windows.read_at, stamps.last_at))
        end) as known_at
    from control.known_windows as windows
    inner join control.runs as runs on windows.run_id = runs.id
    inner join stamps on windows.source = stamps.source
    left join loads on windows.run_id = loads.run_id
    where windows.provides = 'sales'
    group by windows.source, windows.first_day, windows.last_day
),

followed as (
    select source, first_day + cast(later as integer) as day, max(known_at) as known_at
    from (
        select *, control.counting_to(last_day - first_day + 1) as later from windows
    ) as days
    group by 1, 2
),

-- When the versions first showed each change, for the payments that have more to tell.
shown as (
    select
        either_ref as ref,
        min(read_at) as first_read_at,
        min(seen_at) filter (where status = 'paid' and not has_refund) as paid_at,
        min(seen_at) filter (where status not in ('pending', 'failed')) as paid_by,
        min(coalesce(refunded_at, seen_at)) filter (where has_refund) as first_refunded_at,
        min(nullif(refunded_amount, 0)) as first_refund,
        min(seen_at) filter (where status = 'refunded') as all_refunded_at,
        max(seen_at) as last_seen_at,
        min(seen_at) filter (where status = 'charged_back' or chargeback_amount > 0) as lost_at,
        min(seen_at) filter (where status = 'disputed') as disputed_at
    from (
        select
            *,
            coalesce(updated_at, read_at) as seen_at,
            status = 'refunded' or coalesce(refunded_amount, 0) > 0 as has_refund
        from (
            select *, ref as either_ref from silver.live_sale_versions
            union all
            select *, alias_ref from silver.live_sale_versions where alias_ref is not null
        ) as under_both_ids
    ) as versions
    where either_ref in (select ref from eventful)
    group by either_ref
),

dated as (
    select
        sales.ref,
        sales.order_source,
        sales.order_id,
        sales.payment_id,
        sales.status,
        sales.status not in ('pending', 'failed') as is_captured,
        sales.day,
        sales.tracking_key,
        coalesce(sales.method, 'other') as method,
        sales.kind = 'renewal' as is_renewal,
        case
            when sales.method = 'boleto' then (sales.day - date '1900-01-01') % 7 else 0
        end as weekday,
        cast(sales.amount as double precision) as amount,
        cast(sales.refunds as double precision) as refunds,
        cast(shown.first_refund as double precision)
        * cast(sales.rate as double precision) as first_refund,
        cast(sales.chargebacks as double precision) as chargebacks,
        coalesce(sales.created_at, sales.sold_at) as started_at,
        least(cast($clock as timestamptz), greatest(
            coalesce(followed.known_at, stamps.last_at), sales.sold_at, sales.created_at,
            sales.updated_at, sales.paid_at, sales.refunded_at, sales.charged_back_at,
            shown.last_seen_at
        )) as known_at,
        -- What a first read or an export shows had happened by then, and nobody knows when.
        coalesce(shown.first_read_at, stamps.exported_at) as found_at,
        coalesce(sales.paid_at, shown.paid_at) as paid_at,
        shown.paid_by,
        nullif(sales.updated_at, stamps.exported_at) as updated_at,
        least(sales.refunded_at, shown.first_refunded_at) as refunded_at,
        coalesce(sales.refunded_at, shown.all_refunded_at, shown.last_seen_at) as last_refunded_at,
        -- Some gateways date a chargeback by the day on which its dispute began.
        case
            when sales.charged_back_at <= shown.disputed_at then shown.lost_at
            else coalesce(sales.charged_back_at, shown.lost_at)
        end as charged_back_at,
        shown.disputed_at,
        shown.last_seen_at
    from silver.converted_sales as sales
    inner join stamps on sales.source = stamps.source
    left join followed on sales.source = followed.source and sales.day = followed.day
    left join shown on sales.ref = shown.ref
    where sales.original_amount > 0 and sales.rate is not null
),

counted as (
    select
        ref, order_source, order_id, payment_id, status, is_captured, day, tracking_key, method,
        is_renewal, weekday,
        cast(floor(amount * 100 + 0.5) as bigint) as amount,
        cast(floor(refunds * 100 + 0.5) as bigint) as refunds,
        cast(floor(least(first_refund, refunds) * 100 + 0.5) as bigint) as first_refund,
        cast(floor(chargebacks * 100 + 0.5) as bigint) as chargebacks,
        control.seconds(least(started_at, known_at)) as started,
        control.seconds(known_at) as known,
        control.seconds(found_at) as found,
        control.seconds(nullif(paid_at, found_at)) as paid,
        control.seconds(paid_by) as paid_by,
        control.seconds(updated_at) as updated,
        control.seconds(refunded_at) as refunded,
        control.seconds(last_refunded_at) as last_refunded,
        control.seconds(charged_back_at) as charged_back,
        control.seconds(disputed_at) as disputed,
        control.seconds(last_seen_at) as last_seen
    from dated
    -- Or PostgreSQL would work each of these out again wherever it is used.
    offset 0 -- noqa: AM09
),

-- With no time of its own, a card is paid or declined at once. Anything else counts as paid from
-- the start, though only paid_by is sure, and fails or goes back when it was last followed.
placed as (
    select
        ref, order_source, order_id, payment_id, day, tracking_key, method, is_renewal, amount,
        refunds, first_refund, chargebacks, weekday, started, known,
        case when is_captured then least(known, greatest(started, paid)) end as paid,
        case
            when is_captured and paid is null and method != 'card'
                then least(known, paid_by, refunded, charged_back)
        end as paid_by,
        case
            when status = 'failed'
                then least(known, coalesce(updated, case when method = 'card' then started end))
        end as failed,
        case when refunds > 0 then least(known, refunded) end as refunded,
        case when refunds > 0 then least(known, last_refunded) end as last_refunded,
        case when chargebacks > 0 then least(known, charged_back) end as charged_back,
        case
            when status = 'disputed' or (is_captured and disputed is not null)
                then least(known, disputed)
        end as disputed,
        case when status != 'disputed' then least(known, last_seen) end as undisputed,
        coalesce(least(refunded, charged_back) != coalesce(found, -1), false) as is_timed
    from counted
)

select
    ref, amount, refunds, first_refund, chargebacks, started, known, paid, paid_by, failed,
    refunded, last_refunded, charged_back, disputed, undisputed, is_timed, weekday, order_source,
    order_id, payment_id,
    scatter is not null as is_retried,
    day - date '0001-01-01' + 1 as day,
    coalesce(tracking_key, 0) as tracking_key,
    array_position(cast($methods as text[]), method) - 1 as method,
    -- The bands of models/effects.py.
    case
        when is_renewal then 0
        else 1 + cast(floor(ln(cast(amount + 1 as double precision))) as integer)
    end as band
from placed
left join retried on control.scatter(order_id) = scatter;
