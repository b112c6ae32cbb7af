-- A row for each of the `listed` largest changes of each cause, with that cause's sums.
-- A payment or a line of spend counts once, under the first cause that fits it.
with changes as (
    select
        source,
        payment_id,
        line_key,
        any_value(day order by is_now desc) as day,
        any_value(campaign order by is_now desc) as campaign,
        count(*) as moments,
        sum(case when is_now then gross_revenue else -gross_revenue end) as gross_revenue,
        sum(case when is_now then net_revenue else -net_revenue end) as net_revenue,
        sum(case when is_now then spend else -spend end) as spend,
        sum(case when is_now then original_spend else -original_spend end) as original_spend,
        sum(case when is_now then profit else -profit end) as profit
    from shares
    where day between cast($first_day as date) and cast($last_day as date)
    group by source, payment_id, line_key, case when line_key is not null then day end
),

earlier as (select * from states where not is_now),

latest as (select * from states where is_now),

earlier_orders as (
    select
        earlier.order_source,
        earlier.order_id,
        bool_or(earlier.is_captured) as was_paid,
        -- As when a gateway's payment takes the place of the shop's own.
        bool_or(earlier.is_captured and latest.payment_id is null) as lost_a_payment
    from earlier
    left join latest using (source, payment_id)
    group by earlier.order_source, earlier.order_id
),

caused as (
    select
        changes.*,
        case
            when changes.original_spend != 0 then 'spend_restated'
            when taken_back.payment_id is not null then 'correction'
            when latest.is_captured is not true then 'correction'
            when not earlier.is_captured then 'paid_later'
            when earlier.payment_id is null and orders.lost_a_payment then 'correction'
            when earlier.payment_id is null and not orders.was_paid then 'paid_later'
            when earlier.payment_id is null then 'new_sale'
            when changes.moments = 1 then 'correction' -- into the period, or out of it
            when latest.kept < earlier.kept and latest.chargebacks > earlier.chargebacks
                then 'chargeback'
            when latest.kept < earlier.kept and latest.refunds > earlier.refunds then 'refund'
            when
                latest.kept > earlier.kept
                and latest.refunds + latest.chargebacks < earlier.refunds + earlier.chargebacks
                then 'reversal'
            else 'correction'
        end as cause
    from changes
    left join earlier on changes.source = earlier.source and changes.payment_id = earlier.payment_id
    left join latest on changes.source = latest.source and changes.payment_id = latest.payment_id
    left join taken_back
        on earlier.source = taken_back.source and earlier.payment_id = taken_back.payment_id
    left join earlier_orders as orders
        on latest.order_source = orders.order_source and latest.order_id = orders.order_id
    where
        changes.gross_revenue != 0
        or changes.net_revenue != 0
        or changes.spend != 0
        or changes.profit != 0
),

ranked as (
    select
        *,
        count(*) over own as all_count,
        sum(net_revenue) over own as all_net_revenue,
        sum(spend) over own as all_spend,
        sum(profit) over own as all_profit,
        row_number() over (
            partition by cause
            order by
                abs(net_revenue + spend) desc, abs(profit) desc, source asc,
                payment_id asc nulls last, day asc, line_key asc
        ) as place
    from caused
    window own as (partition by cause)
)

select * from ranked where place <= $listed order by place;
