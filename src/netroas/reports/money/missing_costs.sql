-- The products that were sold with no cost, the most often sold first, if any other has one.
select product, count(*) as sales
from (
    select unnest(string_to_array(uncosted, chr(31))) as product
    from silver.selected($first_day, $last_day, $filters)
    where uncosted is not null
) as sold
where
    exists (select 1 from silver.unit_prices)
    or exists (select 1 from silver.costs where kind in ('product', 'sku'))
group by product
order by count(*) desc, product asc;
