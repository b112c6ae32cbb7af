-- The sales of every customer of whom this commit has closed or written one: where to seek retries.
drop table if exists touched_customers;
create temp table touched_customers as
select control.scatter(customer) as scatter from silver.sales where known_from = $commit
union
select control.scatter(customer) from silver.sales where known_until = $commit;
analyze touched_customers;

drop table if exists customers_sales;
create temp table customers_sales as
select * from silver.sales
where
    known_until = 2147483647
    and day between cast($first_day as date) - 60 and cast($last_day as date) + 4
    and control.scatter(customer) in (select scatter from touched_customers);
analyze customers_sales (customer, day, known_until);
