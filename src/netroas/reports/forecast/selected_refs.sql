select ref from silver.selected_sales($first_day, $last_day, $filters);
