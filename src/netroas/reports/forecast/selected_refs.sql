select ref from silver.selected($first_day, $last_day, $filters)
where is_sale;
