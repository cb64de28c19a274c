-- Shortens text to a number of bytes.
local text = {}

-- Shortens UTF-8 to about so many bytes, without splitting a character.
function text.cut(whole, bytes)
  if #whole <= bytes then return whole end
  while bytes > 0 and whole:find('^[\128-\191]', bytes + 1) do
    bytes = bytes - 1
  end
  return whole:sub(1, bytes) .. '…'
end

-- Cuts one field of a record if it is longer than so many bytes, and then names it in the record's `shortened`.
-- Returns whether it did.
function text.shorten(record, field, bytes)
  if not record[field] or #record[field] <= bytes then return false end
  record[field], record.shortened = text.cut(record[field], bytes), { field }
  return true
end

return text
