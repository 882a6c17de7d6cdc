% Words, each with its reverse.
pos(reversed([a], [a])).
pos(reversed([n,o], [o,n])).
pos(reversed([t,o,p], [p,o,t])).
pos(reversed([g,u,m], [m,u,g])).
pos(reversed([d,r,a,w], [w,a,r,d])).
pos(reversed([l,i,v,e], [e,v,i,l])).
pos(reversed([s,m,a,r,t], [t,r,a,m,s])).
pos(reversed([d,r,a,w,e,r], [r,e,w,a,r,d])).
