-- An item that names no product goes by its SKU.
select good_key, sku, coalesce(product, sku) as product from silver.goods
