-- The commands that tables need once they have grown. Building an index costs a tenth of growing it
-- row by row, and a small table needs none, so these wait for the load that brings the bulk.
select format('create index %s_by_%s on %s.%s %s', tab, col, nsp, tab, definition)
from (
    select *, '(' || col || ')' as definition
    from (
        values
        ('bronze', 'records', 'ref'), ('silver', 'sale_versions', 'ref'),
        ('silver', 'sale_versions', 'order_ref'),
        ('silver', 'sales', 'ref'), ('silver', 'sales', 'day'), ('silver', 'sales', 'known_from'),
        ('silver', 'lead_versions', 'customer'), ('silver', 'leads', 'customer'),
        ('silver', 'leads', 'day'), ('silver', 'latest_histories', 'ref'),
        ('silver', 'item_versions', 'order_ref'), ('silver', 'items', 'order_ref'),
        ('silver', 'latest_order_costs', 'day')
    ) as plain (nsp, tab, col)

    union all

    values
    ('silver', 'sales', 'customer', '(control.scatter(customer)) where known_until = 2147483647'),
    ('silver', 'latest_sums', 'day', '(day, coalesce(tracking_key, 0))')
) as wanted
where
    to_regclass(format('%s.%s_by_%s', nsp, tab, col)) is null
    and pg_relation_size(to_regclass(nsp || '.' || tab)) > pg_size_bytes('1 MB')

union all

select 'analyze ' || cast(oid as regclass) from pg_class
where
    relkind = 'r'
    and relnamespace = any(cast(array['bronze', 'silver', 'control'] as regnamespace[]))
    and (
        pg_relation_size(oid) > 1.5 * relpages * 8192
        -- Autovacuum, coming by during a load, counts its pages and none of its rows.
        or pg_stat_get_xact_tuples_inserted(oid) > 1.5 * greatest(reltuples, 1000)
    );
