-- Which version wins: for everything in `scope` that has several, each one with its `place`.

-- A bump or upsell that is listed under its main sale's payment id is a payment of its own.
drop table if exists parts;
create temp table parts as
select
    own.ref,
    coalesce(own.product, own.kind) as part,
    coalesce(bool_or(own.product = main.product), false) as shares_product
from silver.live_sale_versions as own
inner join silver.live_sale_versions as main using (ref, payment_id)
where
    own.ref in (select ref from counted where versions > 1)
    and own.kind in ('bump', 'upsell')
    and coalesce(main.kind, 'main') in ('main', 'renewal')
    and coalesce(own.is_event, main.is_event) is null
    and (own.product != main.product or own.amount != main.amount)
group by 1, 2;
analyze parts;

drop table if exists by_minute;
create temp table by_minute as
select distinct coalesce(counted.main_ref, ref) as ref
from silver.live_sale_versions
inner join counted using (ref)
where is_timed_to_minute and counted.versions > 1;
analyze by_minute;

drop table if exists ranked;
create temp table ranked as
with versions as not materialized (
    select
        versions.*,
        coalesce(counted.main_ref, versions.ref) as main_ref,
        coalesce(counted.main_id, versions.payment_id) as main_id,
        parts.part as own_part
    from silver.checked_sale_versions as versions
    inner join counted using (ref)
    left join parts
        on
            versions.ref = parts.ref
            and coalesce(versions.product, versions.kind) = parts.part
            and (versions.kind in ('bump', 'upsell') or not parts.shares_product)
    where counted.versions > 1
),

several as (
    select *, coalesce('/' || own_part, '') as suffix from versions

    union all

    -- A version that tells only of the status is one of each part.
    select versions.*, '/' || parts.part
    from versions
    inner join parts using (ref)
    where coalesce(product, kind) is null and coalesce(amount, refunded_amount, fee) is null
),

-- A ledger lists refunds one by one, and each of them once however often it was exported.
ledger as (
    select
        ref,
        -- A reversal is negative, and what it reverses may be in a file that was never loaded.
        case when sum(refunded_amount) < 0 then 0 else sum(refunded_amount) end as refunded_amount,
        case
            when sum(chargeback_amount) < 0 then 0 else sum(chargeback_amount)
        end as chargeback_amount,
        -- Without the sale's own row, these are only the changes to its fee.
        case when count(amount) > 0 then sum(fee) end as fee
    from (
        select distinct on (ref, movement) ref, amount, refunded_amount, chargeback_amount, fee
        from several
        where movement is not null
        order by ref asc, movement asc, record_id desc
    ) as movements
    group by ref
),

measured as (
    select
        several.*,
        coalesce(several.main_id, several.order_id) || several.suffix as item_id,
        case
            when several.main_ref in (select ref from by_minute)
                then date_trunc('minute', coalesce(several.updated_at, several.read_at))
            else coalesce(several.updated_at, several.read_at)
        end as dated_at,
        coalesce(array_position(
            array['pending', 'failed', 'paid', 'disputed', 'refunded', 'charged_back'],
            several.status
        ), 0) as progress,
        case
            when several.status = 'refunded' and coalesce(several.refunded_amount, 0) = 0
                then 999999999999 -- all of it
            else coalesce(several.refunded_amount, 0)
        end as refund,
        coalesce(ledger.refunded_amount, several.refunded_amount) as all_refunded,
        coalesce(ledger.chargeback_amount, several.chargeback_amount) as all_charged_back,
        case when several.movement is null then several.fee else ledger.fee end as all_fees
    from several
    left join ledger on several.ref = ledger.ref and several.movement is not null
),

-- An undated version goes on top only if it is further along than every dated one.
promoted as (
    select
        *,
        dated_at is null and row_number() over (
            partition by main_ref, item_id
            order by progress desc, refund desc, dated_at is null asc, run_id desc, record_id desc
        ) = 1 as is_promoted
    from measured
)

select
    *,
    row_number() over ranking as place,
    row_number() over ranking + case when is_event then 1000000000 else 0 end as events_last,
    first_value(status) over ranking as top_status
from promoted
window ranking as (
    partition by main_ref, item_id
    order by
        is_promoted desc, dated_at desc nulls last, progress desc, refund desc,
        coalesce(updated_at, read_at) desc, run_id desc, record_id desc
);
analyze ranked;
