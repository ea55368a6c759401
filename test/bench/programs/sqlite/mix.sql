-- Inserts, indexes, joins, updates and window functions on 200,000 rows.
CREATE TABLE c(id INTEGER PRIMARY KEY,name TEXT,region INT);
CREATE TABLE o(id INTEGER PRIMARY KEY,cid INT,amt REAL,note TEXT);
BEGIN;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i<20000)
  INSERT INTO c
  SELECT i,printf('cust%06d',i*7919%20011),i%37 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i<200000)
  INSERT INTO o
  SELECT i,i*48271%20000+1,(i*31%1000)/10.0,printf('note-%x',i*2654435761%1000003) FROM n;
COMMIT;
CREATE INDEX oc ON o(cid);
CREATE INDEX onote ON o(note);
SELECT region,count(*),round(sum(amt)) FROM o JOIN c ON c.id=o.cid
  GROUP BY region ORDER BY 3 DESC,1 LIMIT 3;
SELECT count(*) FROM o WHERE note LIKE '%a%b%';
UPDATE o SET amt=amt+1,note=note||'x' WHERE id%4=0;
SELECT count(DISTINCT note) FROM o;
SELECT max(r) FROM (SELECT rank() OVER (PARTITION BY cid ORDER BY amt,id) r FROM o WHERE id<60000);
DELETE FROM o WHERE cid%5=0;
SELECT count(*),round(sum(amt)) FROM o;
