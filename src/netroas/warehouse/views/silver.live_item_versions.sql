-- Those of one order and `listing` came together: in one record, or else in one file.
select
    versions.*,
    coalesce(links.orders_from, source) as order_source,
    coalesce(listed_in, -run_id) as listing
from silver.item_versions as versions
left join control.order_links as links using (source)
where replaced_in is null and run_id not in (select id from control.withdrawn_runs)
