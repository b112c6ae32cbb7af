-- The live sales, refunds and chargebacks that nobody was told of, oldest first. Each is what one
-- commit changed of one order: a sale that comes again, or by its gateway after its shop, is none.
with loads as (
    select commits.id, runs.source, committed_at
    from control.commits as commits
    inner join control.runs as runs on commits.run_id = runs.id
    where
        commits.id >= $first_commit and cause = 'load'
        -- Until a sync has ended well, it is backfilling.
        and (runs.kind = 'webhook' or runs.kind = 'sync' and exists (
            select 1 from control.runs as earlier
            where
                earlier.source = runs.source and earlier.id < runs.id
                and earlier.kind = 'sync' and earlier.state = 'ok'
        ))
),

written as (
    select
        known_from as load_id, ref, payment_id, order_source, order_id, day, currency, sold_at,
        paid_at, updated_at, refunded_at, charged_back_at, gross_revenue, refunds, chargebacks,
        kind, product, order_method, coalesce(origin_key, tracking_key) as origin_key
    from silver.sales
    where known_from >= $first_commit and known_from in (select id from loads)
),

-- A payment may have learnt its order's id with this very commit.
earlier as (
    select
        known_until as load_id,
        coalesce(written.order_source, sales.order_source) as order_source,
        coalesce(written.order_id, sales.order_id) as order_id,
        sum(sales.gross_revenue) as gross_revenue,
        sum(sales.refunds) as refunds,
        sum(sales.chargebacks) as chargebacks,
        max(sales.refunded_at) as refunded_at,
        max(sales.charged_back_at) as charged_back_at
    from silver.sales as sales
    left join written
        on
            known_until = load_id
            and sales.ref = written.ref and sales.payment_id = written.payment_id
    where known_until >= $first_commit and known_until < 2147483647
    group by 1, 2, 3
),

orders as (
    select
        load_id, order_source, order_id,
        min(currency) as currency,
        sum(gross_revenue) as gross_revenue,
        sum(refunds) as refunds,
        sum(chargebacks) as chargebacks,
        min(sold_at) as sold_at,
        max(paid_at) as paid_at,
        max(updated_at) as updated_at,
        max(refunded_at) as refunded_at,
        max(charged_back_at) as charged_back_at,
        min(kind) as kind,
        min(product) as product,
        min(order_method) as method,
        min(origin_key) as origin_key
    from written
    where gross_revenue > 0 and day is not null
    group by 1, 2, 3
),

changes as (
    select
        orders.*,
        loads.source,
        committed_at,
        event,
        earlier.order_id is null as is_new,
        case event
            when 'sale' then orders.gross_revenue
            when 'refund' then orders.refunds else orders.chargebacks
        end as total,
        coalesce(case event
            when 'sale' then earlier.gross_revenue
            when 'refund' then earlier.refunds else earlier.chargebacks
        end, 0) as total_before,
        earlier.gross_revenue as gross_before,
        coalesce(
            case event
                when 'sale' then paid_at
                when 'refund' then nullif(orders.refunded_at, earlier.refunded_at)
                else nullif(orders.charged_back_at, earlier.charged_back_at)
            end,
            -- With no time of its own, a change is as old as the version that brought it.
            case when earlier.order_id is null then sold_at else updated_at end
        ) as happened_at
    from orders
    inner join loads on orders.load_id = loads.id
    left join earlier using (load_id, order_source, order_id)
    cross join (values ('sale'), ('refund'), ('chargeback')) as events (event)
),

events as (
    select
        *,
        -- A sender that pushes its history comes to today's sales as well.
        bool_or(is_new and event = 'sale' and happened_at < committed_at - interval '7 days')
            over around as is_amid_history,
        concat_ws(
            ' ', event, order_source, order_id,
            case when event != 'sale' then cast(total as numeric(18, 2)) end
        ) as subject
    from changes
    -- By its share of the sale, since another reading of the sale may restate both amounts.
    where
        total > total_before
        and (total_before = 0 or total * gross_before > total_before * gross_revenue)
    window around as (
        partition by source
        order by committed_at
        range between interval '10 minutes' preceding and interval '10 minutes' following
    )
)

select
    subject, event, source, kind, product, method, campaign, currency,
    total - total_before as amount
from events
left join silver.known_attributions using (origin_key)
where
    case
        when is_amid_history then happened_at > committed_at - interval '10 minutes'
        else coalesce(happened_at, committed_at) > committed_at - interval '24 hours'
    end
    and not exists (select 1 from control.told as told where told.subject = events.subject)
order by load_id asc, happened_at asc, event desc, subject asc;
