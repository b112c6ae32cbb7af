-- The period's payments and spend that pass the filters.
select * from silver.figures
where day between cast(from_day as date) and cast(to_day as date) and passes_filters()
