P = sparse(2,2);
P(1,2)=1;
