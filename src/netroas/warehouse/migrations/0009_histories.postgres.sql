-- The planner learns nothing of an expression from a partial index, such as sales_by_customer.
create statistics silver.sales_customers on (control.scatter(customer)) from silver.sales;
