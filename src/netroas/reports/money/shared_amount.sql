-- Whether two sources sold for one amount in the period. If not, same_sales.sql finds nothing.
select amount from silver.known_sales
where gross_revenue > 0 and day between cast($first_day as date) and cast($last_day as date)
group by amount
having min(source) != max(source)
order by amount
limit 1;
