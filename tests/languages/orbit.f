C     Integrates an orbit, in the style of its time.
      PROGRAM ORBIT
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (N=4, NSTEP=20)
      DIMENSION Y(N), DY(N), TABLE(2,3)
      COMMON /CONST/ GM, H
      CHARACTER*12 TITLE
      EXTERNAL FORCE
      DATA Y /1.0D0, 0.0D0, 0.0D0, 1.1D0/
      TITLE = 'Kepler''s law'
      GM = 1.0D0
      H = 0.01D0
*     Both loops end at one label.
      DO 10 J = 1, 3
      DO 10 I = 1, 2
         TABLE(I,J) = I * J
   10 CONTINUE
      Do 30 ISTEP = 1, NSTEP                                            ORB00180
         call Force(Y, DY)
         DO 20 I = 1, N
   20    Y(I) = Y(I) +
     &          H * DY(I)
         IF (Y(1) .LT. 0.0D0 .AND.
C           A remark between the lines of a statement.
     1       ISTEP.GT.1) GO TO 40
   30 CONTINUE
   40 IF (ENERGY(Y)) 50, 60, 60
   50 WRITE (6, 100) TITLE, ENERGY(Y),
     $               TABLE(2,3)
      PRINT *, 'marker', 6 * 7
   60 STOP
  100 FORMAT (1X, A12, 2F10.4)
      END

      SUBROUTINE FORCE(Y, DY)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION Y(4), DY(4)
      COMMON /CONST/ GM, H
      R3 = (Y(1)**2 + Y(2)**2)**1.5D0
      DY(1) = Y(3)
      DY(2) = Y(4)
      IF (R3 .GT. 0.0D0) THEN
         DY(3) = -GM * Y(1) / R3
         DY(4) = -GM * Y(2) / R3
      ELSE IF (R3.EQ.0.D0) THEN
         DY(3) = 0
         DY(4) = 0
      ENDIF
      RETURN
      END

      DOUBLE PRECISION FUNCTION ENERGY(Y)
      DOUBLE PRECISION Y(4), GM, H
      COMMON /CONST/ GM, H
      ENERGY = 0.5D0 * (Y(3)**2 + Y(4)**2)
     +       - GM / SQRT(Y(1)**2 + Y(2)**2)
      END
