-- Of the settings' costs that fit a payment, the most specific of each kind. Reports then need one
-- join for them all.
delete from control.terms;

insert into control.terms
with costs as (
    select * from control.costs
    where
        kind in ('sales_tax', 'fee_rate', 'fixed_fee', 'shipping')
        or (kind in ('product', 'product_unit') and target is null)
),

periods as (
    select since, lead(since, 1, date '9999-12-31') over (order by since) as until
    from (select distinct since from costs) as starts
),

subjects as (
    select unnest(cast($methods as text[])) as method, cast(null as text) as product
    union
    select null, target from costs where target is not null
),

best as (
    select distinct on (1, 2, 3, 4, 6)
        sources.name, subjects.method, subjects.product, periods.since, periods.until, costs.kind,
        costs.value
    from control.sources as sources
    left join control.order_links as links on sources.name = links.source
    cross join subjects
    cross join periods
    inner join costs on periods.since >= costs.since and periods.since < costs.until
    where
        costs.target is not distinct from subjects.product
        and (costs.method is null or costs.method = subjects.method)
        and (
            costs.source is null or costs.source = sources.name
            -- It is the shop that ships, whichever gateway was paid.
            or (costs.kind = 'shipping' and costs.source = links.orders_from)
        )
    order by
        1 asc, 2 asc, 3 asc, 4 asc, 6 asc,
        costs.source = sources.name desc nulls last, costs.method is null asc
)

select
    name, method, product, since, until,
    max(value) filter (where kind = 'sales_tax') as tax_rate,
    max(value) filter (where kind = 'fee_rate') as fee_rate,
    max(value) filter (where kind = 'fixed_fee') as fixed_fee,
    max(value) filter (where kind = 'shipping') as shipping,
    max(value) filter (where kind = 'product_unit') as per_unit,
    max(value) filter (where kind = 'product') as per_order
from best
group by name, method, product, since, until;
analyze control.terms;
